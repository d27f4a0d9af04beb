/* Where a live view gets its documents. */
#pragma once

#include <glib.h>
#include <jansson.h>

struct top_source {
    const char *title;
    /* Returns what /pools serves. It is called from one thread at a time. */
    json_t *(*fetch)(void *context, GError **error);
    void *context;
};

typedef struct remote Remote;

/* Another process, at "PORT", "HOST:PORT", or the URL of its monitor or of one of its pages. */
Remote *remote_create(const char *where, GError **error);
void remote_destroy(Remote *remote);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Remote, remote_destroy)

/* Its errors are in G_FILE_ERROR where the fault is on this side, and not in the address. */
struct top_source remote_source(Remote *remote);
