/* URLs without their secrets. */
#include "probe/mask.h"

#include <string.h>

#define TOKEN_CHARACTERS 20 /* letters and digits in a row */
#define SHORT_VALUE_BYTES 8
#define MAX_BYTES 1024
/* A result takes its job's place in Redis, and should not be many times as large. */
#define MAX_REDIRECT_BYTES 400
#define DIGEST_CHARACTERS 16

/* Each level also masks what the one before it does. */
enum level {
    NAMED,      /* values that their names give away */
    TOKEN_LIKE, /* those that look random, or hold parameters */
    ANY_LONG,   /* every value but a short one */
};

/* In lower case, and with each %XX read. */
static char *decode(const char *start, size_t length)
{
    GString *out = g_string_sized_new(length);
    for (size_t i = 0; i < length; i++) {
        int byte = (unsigned char)start[i];
        if (byte == '%' && i + 2 < length && g_ascii_isxdigit(start[i + 1]) &&
            g_ascii_isxdigit(start[i + 2])) {
            byte = g_ascii_xdigit_value(start[i + 1]) * 16 + g_ascii_xdigit_value(start[i + 2]);
            i += 2;
        }
        g_string_append_c(out, byte != 0 ? g_ascii_tolower((char)byte) : ' ');
    }
    return g_string_free(out, FALSE);
}

/* Whether the decoded text before `end` ends in a secret's name, as in "user[password]". */
static bool names_a_secret(const char *start, const char *end)
{
    static const char *const endings[] = {
        "key",         "token",     "secret",     "pass",          "password", "passwd",
        "pwd",         "pw",        "auth",       "authorization", "sig",      "signature",
        "session",     "sessionid", "session_id", "sess",          "sid",      "credential",
        "credentials", "jwt",       "ticket",     "otp",           "hmac",
    };
    while (end > start && strchr("[]0123456789", end[-1]) != NULL) {
        end--;
    }
    size_t length = (size_t)(end - start);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        size_t ending = strlen(endings[i]);
        if (length >= ending && memcmp(end - ending, endings[i], ending) == 0) {
            return true;
        }
    }
    size_t code = strlen("code");
    return length >= code && memcmp(end - code, "code", code) == 0 &&
           (length == code || strchr("?&;", *(end - code - 1)) != NULL);
}

/* A value may itself be a URL, with a login or parameters of its own. */
static bool holds_a_named_secret(const char *start, size_t length)
{
    g_autofree char *text = decode(start, length);
    for (const char *at = text; (at = strpbrk(at, "=:")) != NULL; at++) {
        if (*at == '=' && names_a_secret(text, at)) {
            return true;
        }
        if (strncmp(at, "://", 3) == 0 && at[3 + strcspn(at + 3, "/?@")] == '@') {
            return true;
        }
    }
    return false;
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

static bool looks_secret(const char *value, size_t length, bool is_parameter, enum level level)
{
    bool has_parameters_of_its_own = g_strstr_len(value, (gssize)length, "=") != NULL ||
                                     g_strstr_len(value, (gssize)length, "%3D") != NULL;
    return has_token(value, value + length, !is_parameter && level != ANY_LONG) ||
           (is_parameter &&
            (has_parameters_of_its_own || (level == ANY_LONG && length > SHORT_VALUE_BYTES)));
}

/* Appends a segment of a path, or a parameter with or without a name. */
static void append_piece(GString *out, const char *start, size_t length, bool is_in_query,
                         enum level level)
{
    const char *equals = memchr(start, '=', length);
    const char *value = equals != NULL ? equals + 1 : start;
    size_t value_length = length - (size_t)(value - start);
    bool is_parameter = is_in_query || equals != NULL;
    bool is_secret = (is_parameter && holds_a_named_secret(start, length)) ||
                     (level != NAMED && looks_secret(value, value_length, is_parameter, level));
    g_string_append_len(out, start, value - start);
    g_string_append_len(out, is_secret ? "***" : value, is_secret ? -1 : (gssize)value_length);
}

static char *mask(const char *text, enum level level)
{
    const char *slashes = strstr(text, "://");
    const char *at =
        slashes != NULL && slashes < strchrnul(text, '?') ? slashes + strlen("://") : text;
    at += strcspn(at, "/?");
    GString *out = g_string_new_len(text, at - text);
    size_t limit = out->len + (level == ANY_LONG ? MAX_REDIRECT_BYTES : MAX_BYTES);
    bool is_in_query = false;
    while (*at != '\0') {
        is_in_query |= *at == '?';
        g_string_append_c(out, *at++);
        size_t length = strcspn(at, is_in_query ? "&;" : "/;?");
        append_piece(out, at, length, is_in_query, level);
        at += length;
    }
    if (level != NAMED && out->len > limit) {
        g_string_append(g_string_truncate(out, limit), "...");
    }
    return g_string_free(out, FALSE);
}

char *probe_mask(const char *text)
{
    return mask(text, TOKEN_LIKE);
}

char *probe_mask_redirect(const char *text)
{
    return mask(text, ANY_LONG);
}

static gboolean append_masked_word(const GMatchInfo *match, GString *out, void *unused)
{
    (void)unused;
    g_autofree char *word = g_match_info_fetch(match, 0);
    g_autofree char *masked = mask(word, NAMED);
    g_string_append(out, masked);
    return FALSE;
}

char *probe_mask_message(const char *text)
{
    /* "[USER@]HOST" shows a syntax, and is no login. */
    g_autoptr(GRegex) login = g_regex_new(":(?://)?\\K[^\\s/]+(?=@(?!]))", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) word = g_regex_new("[^\\s'\"]+", G_REGEX_RAW, 0, NULL);
    g_autofree char *without_logins = g_regex_replace_literal(login, text, -1, 0, "***", 0, NULL);
    return g_regex_replace_eval(word, without_logins, -1, 0, 0, append_masked_word, NULL, NULL);
}

/* A URL that has been read has no fragment, so one with a "#" has been here before. */
static char *mask_with_digest(const char *text, enum level level)
{
    g_autofree char *masked = strchr(text, '#') == NULL ? mask(text, level) : g_strdup(text);
    if (strcmp(masked, text) == 0) {
        return g_steal_pointer(&masked);
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strdup_printf("%s#%.*s", masked, DIGEST_CHARACTERS, digest);
}

char *probe_mask_listed(const char *text)
{
    return mask_with_digest(text, NAMED);
}

char *probe_url_key(const char *text)
{
    return mask_with_digest(text, TOKEN_LIKE);
}

void probe_result_mask(ProbeResult *result)
{
    if (result->redirects == 0) {
        return;
    }
    bool is_own_path = strcmp(result->url->path, result->final_url->path) == 0;
    g_autofree char *text = mask(result->final_url->text, is_own_path ? TOKEN_LIKE : ANY_LONG);
    probe_url_release(result->final_url);
    result->final_url = probe_url_parse(text, NULL);
}
