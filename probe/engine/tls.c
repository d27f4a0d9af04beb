/* The certificates that we trust, and the expiry of a site's.
 *
 * libcurl parses its whole CA bundle for every connection when a CA folder is set too, as on
 * Debian, and once for each loop otherwise. The folder alone loads only the roots that are met. */
#include "tls.h"

#include "base/error.h"
#include "resources.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

struct trust {
    X509_STORE *store;
    pthread_mutex_t lock;
    char *unread_file; /* lock: a bundle takes 20 ms to read, which plain HTTP need not pay */
};

static bool use_file(struct trust *trust, const char *path, GError **error)
{
    if (access(path, R_OK) != 0) {
        return error_set(error, "cannot read %s: %s", path, g_strerror(errno));
    }
    return X509_STORE_load_file(trust->store, path) == 1 ||
           error_set(error, "%s holds no certificate in PEM form", path);
}

static void use_system(struct trust *trust)
{
    const curl_version_info_data *built = curl_version_info(CURLVERSION_NOW);
    const char *folder = g_getenv(X509_get_default_cert_dir_env());
    folder = folder != NULL ? folder : built->capath;
    const char *file = g_getenv(X509_get_default_cert_file_env());
    trust->unread_file = g_strdup(file != NULL || folder != NULL ? file : built->cainfo);
    if (folder != NULL) {
        X509_STORE_load_path(trust->store, folder);
    }
}

struct trust *trust_create(const char *ca_file, GError **error)
{
    struct trust *trust = g_new(struct trust, 1);
    *trust = (struct trust){.store = X509_STORE_new(), .lock = PTHREAD_MUTEX_INITIALIZER};
    /* As in libcurl, a trusted certificate need not be a root. */
    X509_STORE_set_flags(trust->store, X509_V_FLAG_PARTIAL_CHAIN);
    if (ca_file == NULL) {
        use_system(trust);
    } else if (!use_file(trust, ca_file, error)) {
        g_clear_pointer(&trust, trust_destroy);
    }
    return trust;
}

void trust_destroy(struct trust *trust)
{
    X509_STORE_free(trust->store);
    pthread_mutex_destroy(&trust->lock);
    g_free(trust->unread_file);
    g_free(trust);
}

void trust_apply(struct trust *trust, SSL_CTX *context)
{
    pthread_mutex_lock(&trust->lock);
    /* Like OpenSSL's own defaults, a missing bundle leaves just the folder. */
    if (trust->unread_file != NULL &&
        (X509_STORE_load_file(trust->store, trust->unread_file) == 1 || !descriptors_exhausted())) {
        g_clear_pointer(&trust->unread_file, g_free);
    }
    pthread_mutex_unlock(&trust->lock);
    ERR_clear_error();
    SSL_CTX_set1_verify_cert_store(context, trust->store);
}

int64_t certificate_expiry(CURL *easy)
{
    const struct curl_tlssessioninfo *session = NULL;
    if (curl_easy_getinfo(easy, CURLINFO_TLS_SSL_PTR, &session) != CURLE_OK ||
        session->backend != CURLSSLBACKEND_OPENSSL || session->internals == NULL) {
        return 0;
    }
    STACK_OF(X509) *chain = SSL_get0_verified_chain(session->internals);
    int64_t earliest = 0;
    for (int i = 0; i < sk_X509_num(chain); i++) {
        struct tm date;
        if (ASN1_TIME_to_tm(X509_get0_notAfter(sk_X509_value(chain, i)), &date) == 1) {
            int64_t expiry = timegm(&date);
            earliest = earliest == 0 ? expiry : MIN(earliest, expiry);
        }
    }
    return earliest;
}
