/* An HTTPS server on loopback that answers 200, one connection at a time. It keeps connections
 * open and resumes sessions, as real ones do. /moved redirects to /. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum certificate {
    CERTIFICATE_GOOD,    /* for 127.0.0.1 */
    CERTIFICATE_LASTING, /* the same, and it expires later */
    CERTIFICATE_EXPIRED,
    CERTIFICATE_UNTRUSTED,
    CERTIFICATE_KINDS,
};

typedef struct tls_site TlsSite;

/* Writes the certificates to trust to `ca_file`. */
TlsSite *tls_site_create(const char *ca_file);
void tls_site_destroy(TlsSite *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlsSite, tls_site_destroy)

int tls_site_port(const TlsSite *site);

/* Of the good certificate, as Unix time. */
int64_t tls_site_expiry(const TlsSite *site);

/* Shows this kind on every connection after the next `good_connections`. */
void tls_site_switch(TlsSite *site, int good_connections, enum certificate kind);

enum http2 {
    HTTP2_NONE,
    HTTP2_ONLY,
    HTTP2_BROKEN, /* it resets every stream, and also speaks HTTP/1.1 */
};
void tls_site_set_http2(TlsSite *site, enum http2 http2);
