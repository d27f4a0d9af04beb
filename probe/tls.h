/* The certificates that we trust, and the expiry of a site's. */
#pragma once

#include <curl/curl.h>
#include <glib.h>
#include <openssl/types.h>
#include <stdint.h>

/* One store for all of an engine's connections: the file if there is one, or else the system's. */
X509_STORE *trust_create(const char *ca_file, GError **error);

/* Releasing NULL does nothing. */
void trust_release(X509_STORE *trust);

/* For CURLOPT_SSL_CTX_FUNCTION. */
void trust_apply(X509_STORE *trust, SSL_CTX *context);

/* The earliest expiry in the verified chain of a connected transfer, as Unix time, or 0. */
int64_t certificate_expiry(CURL *easy);
