/* The certificates that we trust, and the expiry of a site's.
 *
 * libcurl parses its whole CA bundle for every connection when a CA folder is set too, as on
 * Debian, and once for each loop otherwise. The folder alone loads only the roots that are met. */
#include "tls.h"

#include "base/error.h"

#include <errno.h>
#include <openssl/ssl.h>
#include <time.h>
#include <unistd.h>

static bool load_file(X509_STORE *trust, const char *path, GError **error)
{
    if (access(path, R_OK) != 0) {
        return error_set(error, "cannot read %s: %s", path, g_strerror(errno));
    }
    return X509_STORE_load_file(trust, path) == 1 ||
           error_set(error, "%s holds no certificate in PEM form", path);
}

static bool load_system(X509_STORE *trust, GError **error)
{
    const curl_version_info_data *built = curl_version_info(CURLVERSION_NOW);
    const char *folder = g_getenv(X509_get_default_cert_dir_env());
    folder = folder != NULL ? folder : built->capath;
    const char *file = g_getenv(X509_get_default_cert_file_env());
    file = file != NULL || folder != NULL ? file : built->cainfo;
    if (folder != NULL) {
        X509_STORE_load_path(trust, folder);
    }
    return file == NULL || file[0] == '\0' || load_file(trust, file, error);
}

X509_STORE *trust_create(const char *ca_file, GError **error)
{
    X509_STORE *trust = X509_STORE_new();
    /* As in libcurl, a trusted certificate need not be a root. */
    X509_STORE_set_flags(trust, X509_V_FLAG_PARTIAL_CHAIN);
    if (!(ca_file != NULL ? load_file(trust, ca_file, error) : load_system(trust, error))) {
        X509_STORE_free(trust);
        return NULL;
    }
    return trust;
}

void trust_release(X509_STORE *trust)
{
    X509_STORE_free(trust);
}

void trust_apply(X509_STORE *trust, SSL_CTX *context)
{
    SSL_CTX_set1_verify_cert_store(context, trust);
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
