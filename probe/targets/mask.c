/* URLs without their secrets. */
#include "probe/mask.h"

#include <string.h>

#define TOKEN_CHARACTERS 20 /* letters and digits in a row */
#define SHORT_VALUE_BYTES 8
#define MAX_BYTES 1024
/* A result takes its job's place in Redis, and should not be many times as large. */
#define MAX_REDIRECT_BYTES 400
#define DIGEST_CHARACTERS 16

static bool names_a_secret(const char *start, size_t length)
{
    static const char *const endings[] = {
        "key",         "token",     "secret",     "pass",          "password", "passwd",
        "pwd",         "pw",        "auth",       "authorization", "sig",      "signature",
        "session",     "sessionid", "session_id", "sess",          "sid",      "credential",
        "credentials", "jwt",       "ticket",     "otp",           "hmac",
    };
    g_autofree char *name = g_ascii_strdown(start, (gssize)length);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_str_has_suffix(name, endings[i])) {
            return true;
        }
    }
    return strcmp(name, "code") == 0;
}

/* With `needs_both_cases` a hexadecimal name, which in a path is seldom secret, is no token. */
static bool has_token(const char *at, const char *end, bool needs_both_cases)
{
    for (; at < end; at++) {
        const char *start = at;
        bool has_digit = false;
        bool has_lower = false;
        bool has_upper = false;
        for (; at < end && g_ascii_isalnum(*at); at++) {
            has_digit |= g_ascii_isdigit(*at);
            has_lower |= g_ascii_islower(*at);
            has_upper |= g_ascii_isupper(*at);
        }
        bool has_letters = needs_both_cases ? has_lower && has_upper : has_lower || has_upper;
        if (at - start >= TOKEN_CHARACTERS && has_digit && has_letters) {
            return true;
        }
    }
    return false;
}

/* Appends a segment of a path, or a parameter with or without a name. */
static void append_piece(GString *out, const char *start, size_t length, bool is_in_query,
                         bool is_strict)
{
    const char *equals = memchr(start, '=', length);
    const char *value = equals != NULL ? equals + 1 : start;
    size_t value_length = length - (size_t)(value - start);
    bool is_parameter = is_in_query || equals != NULL;
    bool has_parameters_of_its_own = g_strstr_len(value, (gssize)value_length, "=") != NULL ||
                                     g_strstr_len(value, (gssize)value_length, "%3D") != NULL;
    bool is_secret = has_token(value, value + value_length, !is_parameter && !is_strict) ||
                     (equals != NULL && names_a_secret(start, (size_t)(equals - start))) ||
                     (is_parameter && (has_parameters_of_its_own ||
                                       (is_strict && value_length > SHORT_VALUE_BYTES)));
    g_string_append_len(out, start, value - start);
    g_string_append_len(out, is_secret ? "***" : value, is_secret ? -1 : (gssize)value_length);
}

static char *mask(const char *text, bool is_strict)
{
    const char *slashes = strstr(text, "://");
    const char *at =
        slashes != NULL && slashes < strchrnul(text, '?') ? slashes + strlen("://") : text;
    at += strcspn(at, "/?");
    GString *out = g_string_new_len(text, at - text);
    size_t limit = out->len + (is_strict ? MAX_REDIRECT_BYTES : MAX_BYTES);
    bool is_in_query = false;
    while (*at != '\0') {
        is_in_query |= *at == '?';
        g_string_append_c(out, *at++);
        size_t length = strcspn(at, is_in_query ? "&;" : "/;?");
        append_piece(out, at, length, is_in_query, is_strict);
        at += length;
    }
    if (out->len > limit) {
        g_string_append(g_string_truncate(out, limit), "...");
    }
    return g_string_free(out, FALSE);
}

char *probe_mask(const char *text)
{
    return mask(text, false);
}

char *probe_mask_redirect(const char *text)
{
    return mask(text, true);
}

char *probe_url_key(const char *text)
{
    g_autofree char *masked = strchr(text, '#') == NULL ? probe_mask(text) : g_strdup(text);
    if (strcmp(masked, text) == 0) {
        return g_steal_pointer(&masked);
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strdup_printf("%s#%.*s", masked, DIGEST_CHARACTERS, digest);
}

void probe_result_mask(ProbeResult *result)
{
    if (result->redirects == 0) {
        return;
    }
    bool is_own_path = strcmp(result->url->path, result->final_url->path) == 0;
    g_autofree char *text = mask(result->final_url->text, !is_own_path);
    probe_url_release(result->final_url);
    result->final_url = probe_url_parse(text, NULL);
}
