/* A request that we write and read ourselves, over a connection that libcurl has made.
 *
 * libcurl gives up on replies that browsers accept: a header with no colon, a bad Content-Length,
 * an odd version. Such a site is asked once more in this way, so that its status decides. */
#pragma once

#include "probe/url.h"
#include "reply_head.h"

#include <curl/curl.h>

/* The header line for a URL's credentials, or NULL if it has none. */
char *authorization_header(const ProbeUrl *url);

/* The bytes to send. `cookies` is a jar as CURLINFO_COOKIELIST gives it. */
GString *raw_request_create(const ProbeUrl *url, const struct curl_slist *cookies);

/* Puts the reply's cookies in the handle's jar, for the URL's host. */
void raw_request_keep_cookies(CURL *easy, const ProbeUrl *url, const struct reply_head *head);

/* Sends what is left of `unsent` and reads what has come, without waiting. Returns false if the
 * connection has ended. */
bool raw_request_step(CURL *easy, GString *unsent, struct reply_head *head);
