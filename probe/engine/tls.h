/* The certificates that we trust, and the expiry of a site's. */
#pragma once

#include <curl/curl.h>
#include <glib.h>
#include <openssl/types.h>
#include <stdint.h>

struct trust;

/* One store for all of an engine's connections: the file if there is one, or else the system's. */
struct trust *trust_create(const char *ca_file, GError **error);

void trust_destroy(struct trust *trust);

/* For CURLOPT_SSL_CTX_FUNCTION. Safe from any thread. */
void trust_apply(struct trust *trust, SSL_CTX *context);

/* The earliest expiry in the verified chain of a connected transfer, as Unix time, or 0. */
int64_t certificate_expiry(CURL *easy);
