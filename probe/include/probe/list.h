/* Reads a list of URLs, one a line or in a table, from bytes that may arrive in any pieces. */
#pragma once

#include "probe/url.h"

/* Both run inside the call that reads. */
struct probe_list_handler {
    void (*url)(ProbeUrl *url, void *context); /* retain it to keep it */
    /* "file:line: what is wrong", safe to print: no secret and no control character. */
    void (*bad_line)(const char *message, void *context);
    void *context;
};

typedef struct probe_list ProbeList;

/* `name` is for messages. `column` is a title, a number from 1, "none" to take whole lines, or NULL
 * to find out. The first lines are held back until they show whether they are a table. */
ProbeList *probe_list_create(const char *name, const char *column,
                             const struct probe_list_handler *handler);
void probe_list_destroy(ProbeList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeList, probe_list_destroy)

/* Takes the next bytes. A length of 0 ends the list. Fails if the list is not text at all, or if
 * it is unclear where its URLs are. */
bool probe_list_feed(ProbeList *list, const char *bytes, size_t length, GError **error);

/* Reads one URL as a line of a list would be read. `place` starts the message if it is bad. */
void probe_list_take(const char *text, const char *place, const struct probe_list_handler *handler);
