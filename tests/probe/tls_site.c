/* An HTTPS server on loopback. */
#include "tls_site.h"

#include "fixture.h"

#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

#define DAY_S 86400L

struct tls_site {
    int listener;
    int port;
    time_t expiry;
    EVP_PKEY *key;
    X509 *certificates[CERTIFICATE_KINDS];
    SSL_CTX *context;
    pthread_t thread;
    atomic_int good_connections;
    _Atomic enum certificate kind;
    _Atomic enum http2 http2;
};

static X509 *make_certificate(EVP_PKEY *key, const char *name, time_t expiry)
{
    X509 *certificate = X509_new();
    X509_set_version(certificate, X509_VERSION_3);
    ASN1_TIME_set(X509_getm_notBefore(certificate), expiry - 60 * DAY_S);
    ASN1_TIME_set(X509_getm_notAfter(certificate), expiry);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                               (const unsigned char *)name, -1, -1, 0);
    X509_set_issuer_name(certificate, X509_get_subject_name(certificate));
    X509_set_pubkey(certificate, key);
    X509_EXTENSION *names = X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, "IP:127.0.0.1");
    X509_add_ext(certificate, names, -1);
    X509_EXTENSION_free(names);
    assert_true(X509_sign(certificate, key, EVP_sha256()) > 0);
    return certificate;
}

static int choose_protocol(SSL *tls, const unsigned char **chosen, unsigned char *length,
                           const unsigned char *offer, unsigned offer_length, void *context)
{
    (void)tls;
    const TlsSite *site = context;
    if (site->http2 == HTTP2_NONE || memmem(offer, offer_length, "\2h2", 3) == NULL) {
        return site->http2 == HTTP2_ONLY ? SSL_TLSEXT_ERR_ALERT_FATAL : SSL_TLSEXT_ERR_NOACK;
    }
    *chosen = (const unsigned char *)"h2";
    *length = 2;
    return SSL_TLSEXT_ERR_OK;
}

static bool read_exactly(SSL *tls, unsigned char *bytes, int length)
{
    int count = 0;
    while (length > 0 && (count = SSL_read(tls, bytes, length)) > 0) {
        bytes += count;
        length -= count;
    }
    return length == 0;
}

/* Just enough of RFC 9113. A frame starts with its length (3 bytes), type, flags and stream (4). */
static void serve_http2(SSL *tls, bool is_broken)
{
    enum {
        PREFACE_BYTES = 24,
        HEADERS = 1,
        RESET = 3,
        SETTINGS = 4,
        ENDS_ALL = 5,
        STATUS_200 = 0x88
    };
    static unsigned char payload[1 << 16];
    unsigned char head[9] = {[3] = SETTINGS};
    read_exactly(tls, payload, PREFACE_BYTES);
    SSL_write(tls, head, sizeof head);
    while (read_exactly(tls, head, sizeof head) &&
           read_exactly(tls, payload, head[1] << 8 | head[2])) {
        const unsigned char answer[] = {0, 0, 1,       HEADERS, ENDS_ALL,
                                        0, 0, head[7], head[8], STATUS_200};
        const unsigned char reset[] = {0, 0, 4, RESET, 0, 0, 0, head[7], head[8], 0, 0, 0, 2};
        if (head[3] == HEADERS) {
            SSL_write(tls, is_broken ? reset : answer, is_broken ? sizeof reset : sizeof answer);
        }
    }
}

static void serve_connection(TlsSite *site, int fd)
{
    static const char good[] = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
    static const char sloppy[] = "HTTP/1.1 200 OK\r\nno colon\r\n\r\n";
    static const char moved[] = "HTTP/1.1 302 Found\r\nLocation: /\r\nConnection: close\r\n\r\n";
    SSL *tls = SSL_new(site->context);
    enum certificate kind = site->good_connections-- > 0 ? CERTIFICATE_GOOD : site->kind;
    SSL_use_certificate(tls, site->certificates[kind]);
    SSL_use_PrivateKey(tls, site->key);
    SSL_set_fd(tls, fd);
    SSL_set_accept_state(tls);
    const unsigned char *protocol = NULL;
    unsigned is_http2 = 0;
    SSL_do_handshake(tls);
    SSL_get0_alpn_selected(tls, &protocol, &is_http2);
    if (is_http2) {
        serve_http2(tls, site->http2 == HTTP2_BROKEN);
    }
    char request[4096] = "";
    while (!is_http2 && SSL_read(tls, request, sizeof request - 1) > 0) {
        const char *reply = g_str_has_prefix(request, "GET /sloppy") ? sloppy : good;
        reply = g_str_has_prefix(request, "GET /moved") ? moved : reply;
        SSL_write(tls, reply, (int)strlen(reply));
    }
    SSL_free(tls);
    close(fd);
}

static void *serve(void *arg)
{
    TlsSite *site = arg;
    int fd = 0;
    while ((fd = accept4(site->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0) {
        serve_connection(site, fd);
    }
    return NULL;
}

TlsSite *tls_site_create(const char *ca_file)
{
    TlsSite *site = g_new0(TlsSite, 1);
    site->expiry = time(NULL) + 10 * DAY_S;
    site->key = EVP_EC_gen("P-256");
    site->certificates[CERTIFICATE_GOOD] = make_certificate(site->key, "good", site->expiry);
    site->certificates[CERTIFICATE_LASTING] =
        make_certificate(site->key, "lasting", site->expiry + 30 * DAY_S);
    site->certificates[CERTIFICATE_EXPIRED] =
        make_certificate(site->key, "old", time(NULL) - DAY_S);
    site->certificates[CERTIFICATE_UNTRUSTED] = make_certificate(site->key, "other", site->expiry);

    FILE *file = fopen(ca_file, "we");
    PEM_write_X509(file, site->certificates[CERTIFICATE_GOOD]);
    PEM_write_X509(file, site->certificates[CERTIFICATE_EXPIRED]);
    PEM_write_X509(file, site->certificates[CERTIFICATE_LASTING]);
    fclose(file);

    site->context = SSL_CTX_new(TLS_server_method());
    SSL_CTX_set_alpn_select_cb(site->context, choose_protocol, site);
    site->listener = bind_loopback(&site->port);
    assert_int_equal(listen(site->listener, 16), 0);
    assert_int_equal(pthread_create(&site->thread, NULL, serve, site), 0);
    return site;
}

void tls_site_destroy(TlsSite *site)
{
    shutdown(site->listener, SHUT_RDWR);
    pthread_join(site->thread, NULL);
    close(site->listener);
    SSL_CTX_free(site->context);
    for (int i = 0; i < CERTIFICATE_KINDS; i++) {
        X509_free(site->certificates[i]);
    }
    EVP_PKEY_free(site->key);
    g_free(site);
}

int tls_site_port(const TlsSite *site)
{
    return site->port;
}

int64_t tls_site_expiry(const TlsSite *site)
{
    return site->expiry;
}

void tls_site_switch(TlsSite *site, int good_connections, enum certificate kind)
{
    site->good_connections = good_connections;
    site->kind = kind;
}

void tls_site_set_http2(TlsSite *site, enum http2 http2)
{
    site->http2 = http2;
}
