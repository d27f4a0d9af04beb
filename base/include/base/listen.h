/* A listening TCP socket from an address as people type it. */
#pragma once

#include <glib.h>

/* Listens on "PORT" or ":PORT", which mean loopback, or on "HOST:PORT" or "[IPV6]:PORT". Port 0
 * picks a free one. Returns a non-blocking socket, or -1. */
int listen_on(const char *address, GError **error);

/* The numeric "HOST:PORT" that a socket is bound to. */
char *listen_address(int socket_fd);
