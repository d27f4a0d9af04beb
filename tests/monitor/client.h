/* What the monitor's tests use to reach servers and programs that they started. */
#pragma once

#include "support/command.h"
#include "support/test.h"

/* Polls for something that another thread or process will do. Fails the test after a minute. */
#define assert_eventually(condition)                                                               \
    for (int64_t since_us = g_get_monotonic_time(); !(condition);) {                               \
        keep_waiting(since_us, #condition);                                                        \
    }
void keep_waiting(int64_t since_us, const char *what);

/* A socket to the port of a URL on loopback, or -1. */
int client_connect(const char *url);

/* Sends the bytes and returns all that comes back until the server closes. */
char *client_exchange(const char *url, const char *request);

typedef struct {
    int status; /* 0 if nothing listens */
    char *body;
} Page;

void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

Page *client_get(const char *url, const char *path);
int client_status(const char *url, const char *path);
bool client_page_has(const char *url, const char *path, const char *part);

/* The value of a series such as `up{job="a"}` in a scrape. Fails the test if it is missing. */
double metric_value(const char *metrics, const char *series);

/* Reads up to the line that has a URL, and returns its "http://HOST:PORT". */
char *read_served_url(GInputStream *stream);
