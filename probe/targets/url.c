/* Reads URLs by the rules that browsers use for http and https. libcurl's own parser refuses
 * spaces and backslashes, sends a non-ASCII query raw, and guesses a scheme from the host. */
#include "probe/url.h"

#include "base/error.h"

#include <stdatomic.h>
#include <string.h>

#define HTTP_PORT 80
#define HTTPS_PORT 443
#define SLASHES "/\\"

/* Not a GLib box, whose count ThreadSanitizer cannot see. */
struct counted_url {
    ProbeUrl url;
    atomic_int holders;
};

/* What a URL is assembled from. */
typedef struct {
    char *host;
    char *credentials;
    const char *digest; /* the end of a masked URL, from its "#"; or NULL */
    uint16_t port;
    bool is_https;
    bool is_address;
} Origin;

static void origin_clear(Origin *origin)
{
    g_free(origin->host);
    g_free(origin->credentials);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Origin, origin_clear)

static uint16_t default_port(bool is_https)
{
    return is_https ? HTTPS_PORT : HTTP_PORT;
}

/* A copy without its fragment, its tabs and line ends, and the spaces around it. */
static char *clean(const char *text)
{
    char *copy = g_strstrip(g_strdup(text));
    char *end = copy;
    for (const char *at = copy; *at != '\0' && *at != '#'; at++) {
        if (*at != '\t' && *at != '\r' && *at != '\n') {
            *end++ = *at;
        }
    }
    *end = '\0';
    return copy;
}

static void append_encoded(GString *out, const char *text, size_t length, const char *special)
{
    for (size_t i = 0; i < length; i++) {
        if (g_ascii_isalnum(text[i]) ||
            (g_ascii_isgraph(text[i]) && strchr(special, text[i]) == NULL)) {
            g_string_append_c(out, text[i]);
        } else {
            g_string_append_printf(out, "%%%02X", (unsigned char)text[i]);
        }
    }
}

/* 1 for the segment ".", 2 for "..", and 0 for any other. */
static int count_dots(const char *segment, size_t length)
{
    int dots = 0;
    for (size_t at = 0; at < length; dots++) {
        if (segment[at] == '.') {
            at++;
        } else if (g_ascii_strncasecmp(segment + at, "%2e", 3) == 0) {
            at += 3;
        } else {
            return 0;
        }
    }
    return dots <= 2 ? dots : 0;
}

/* Appends the path, without dot segments, and the query. */
static void append_path(GString *out, const char *at)
{
    size_t root = out->len;
    bool is_last = false;
    while (!is_last) {
        at += *at == '/' || *at == '\\';
        size_t length = strcspn(at, SLASHES "?");
        int dots = count_dots(at, length);
        is_last = at[length] == '\0' || at[length] == '?';
        if (dots == 2 && out->len > root) {
            g_string_truncate(out, (size_t)(strrchr(out->str, '/') - out->str));
        }
        if (dots == 0 || is_last) {
            g_string_append_c(out, '/');
            append_encoded(out, at, dots == 0 ? length : 0, "\"<>^`{}");
        }
        at += length;
    }
    append_encoded(out, at, strlen(at), "\"<>'");
}

static ProbeUrl *assemble(const Origin *origin, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_sized_new(120);
    bool is_ipv6 = strchr(origin->host, ':') != NULL;
    g_string_append(text, origin->is_https ? "https://" : "http://");
    if (is_ipv6) {
        g_string_append_printf(text, "[%s]", origin->host);
    } else {
        g_string_append(text, origin->host);
    }
    if (origin->port != default_port(origin->is_https)) {
        char port[8];
        g_string_append_len(text, port, g_snprintf(port, sizeof port, ":%d", origin->port));
    }
    size_t path_at = text->len;
    append_path(text, path);
    g_string_append(text, origin->digest != NULL ? origin->digest : "");

    /* The strings follow the struct in one allocation. */
    size_t host_at = g_string_append_c(text, '\0')->len;
    size_t credentials_at = g_string_append_c(g_string_append(text, origin->host), '\0')->len;
    g_string_append(text, origin->credentials != NULL ? origin->credentials : "");
    /* A mask may be longer than what it hides. */
    if (text->len > PROBE_URL_MAX_BYTES && origin->digest == NULL) {
        error_set(error, "the URL is longer than %d bytes", PROBE_URL_MAX_BYTES);
        return NULL;
    }
    struct counted_url *counted = g_malloc(sizeof *counted + text->len + 1);
    atomic_init(&counted->holders, 1);
    const char *strings = memcpy(counted + 1, text->str, text->len + 1);
    ProbeUrl *url = &counted->url;
    *url = (ProbeUrl){
        .text = strings,
        .host = strings + host_at,
        .path = strings + path_at,
        .credentials = origin->credentials != NULL ? strings + credentials_at : NULL,
        .port = origin->port,
        .is_https = origin->is_https,
        .is_address = origin->is_address,
    };
    return url;
}

/* Cuts the port off `authority`. */
static bool take_port(char *authority, Origin *origin, GError **error)
{
    origin->port = default_port(origin->is_https);
    char *colon = strrchr(authority, ':');
    if (colon == NULL || strchr(colon, ']') != NULL) {
        return true;
    }
    *colon = '\0';
    guint64 port = origin->port;
    if (colon[1] != '\0' && !g_ascii_string_to_unsigned(colon + 1, 10, 1, 65535, &port, NULL)) {
        return error_set(error, "the port is not a number from 1 to 65535");
    }
    origin->port = (uint16_t)port;
    return true;
}

/* Reads "user:password@host:port", and returns what follows it. */
static const char *parse_authority(const char *text, Origin *origin, GError **error)
{
    size_t length = strcspn(text, SLASHES "?");
    const char *at_sign = memrchr(text, '@', length);
    const char *start = at_sign != NULL ? at_sign + 1 : text;
    if (at_sign != NULL && at_sign > text) {
        GString *credentials = g_string_new(NULL);
        append_encoded(credentials, text, (size_t)(at_sign - text), "@");
        origin->credentials = g_string_free(credentials, FALSE);
    }
    g_autofree char *authority = g_strndup(start, (size_t)(text + length - start));
    if (!take_port(authority, origin, error)) {
        return NULL;
    }
    g_autofree char *host = g_uri_unescape_string(authority, ":");
    if (host != NULL && (host[0] == '[' || strchr(host, ':') == NULL)) {
        origin->host = probe_host_parse(host, &origin->is_address);
    }
    if (origin->host == NULL) {
        error_set(error, authority[0] == '\0' ? "there is no host" : "the host is not valid");
        return NULL;
    }
    return text + length;
}

/* The length of "scheme:", or 0 if the text does not start so. */
static size_t scheme_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '+' || text[length] == '-' ||
           text[length] == '.') {
        length++;
    }
    return g_ascii_isalpha(text[0]) && text[length] == ':' ? length + 1 : 0;
}

static bool has_scheme(const char *text, const char *scheme)
{
    return g_ascii_strncasecmp(text, scheme, strlen(scheme)) == 0;
}

static bool is_web_scheme(const char *text)
{
    return has_scheme(text, "http:") || has_scheme(text, "https:");
}

/* Without slashes "name:" is more often a host before its port, or a user before a password. */
static bool is_foreign_scheme(const char *text)
{
    size_t length = scheme_length(text);
    if (length == 0 || is_web_scheme(text)) {
        return false;
    }
    const char *rest = text + length;
    bool is_login = memchr(rest, '@', strcspn(rest, SLASHES "?")) != NULL;
    return has_scheme(text, "mailto:") || has_scheme(text, "tel:") ||
           !(g_ascii_isdigit(rest[0]) || is_login);
}

/* Text with no scheme that would otherwise send us to a host that nobody meant. */
static const char *schemeless_fault(const char *text)
{
    if (strspn(text, SLASHES) == 1) {
        return "there is no host";
    }
    if (has_scheme(text, "http/") || has_scheme(text, "https/")) {
        return "the colon after the scheme is missing";
    }
    return text[strcspn(text, SLASHES "?:@")] == '@' ? "this looks like an email address" : NULL;
}

static ProbeUrl *parse(const char *text, const char *digest, GError **error)
{
    g_autofree char *cleaned = clean(text);
    const char *fault = is_foreign_scheme(cleaned) ? "only http and https URLs are probed"
                                                   : schemeless_fault(cleaned);
    if (fault != NULL) {
        error_set(error, "%s", fault);
        return NULL;
    }
    g_auto(Origin) origin = {.digest = digest, .is_https = !has_scheme(cleaned, "http:")};
    const char *rest = cleaned + (is_web_scheme(cleaned) ? scheme_length(cleaned) : 0);
    const char *path = parse_authority(rest + strspn(rest, SLASHES), &origin, error);
    return path != NULL ? assemble(&origin, path, error) : NULL;
}

ProbeUrl *probe_url_parse(const char *text, GError **error)
{
    return parse(text, NULL, error);
}

ProbeUrl *probe_url_parse_masked(const char *text)
{
    const char *mark = strchr(text, '#');
    bool is_digest = mark != NULL && mark[1 + strspn(mark + 1, "0123456789abcdef")] == '\0';
    return parse(text, is_digest ? mark : NULL, NULL);
}

static bool may_inherit_credentials(const ProbeUrl *base, const Origin *next)
{
    bool is_same = next->is_https == base->is_https && next->port == base->port;
    bool is_upgrade =
        !base->is_https && base->port == HTTP_PORT && next->is_https && next->port == HTTPS_PORT;
    return strcmp(next->host, base->host) == 0 && (is_same || is_upgrade);
}

static char *join_paths(const char *base, const char *reference)
{
    if (strspn(reference, SLASHES) > 0) {
        return g_strdup(reference);
    }
    size_t kept = reference[0] == '\0' ? strlen(base) : strcspn(base, "?");
    while (reference[0] != '\0' && reference[0] != '?' && base[kept - 1] != '/') {
        kept--;
    }
    return g_strdup_printf("%.*s%s", (int)kept, base, reference);
}

ProbeUrl *probe_url_follow(const ProbeUrl *base, const char *location, GError **error)
{
    g_autofree char *cleaned = clean(location);
    size_t scheme = scheme_length(cleaned);
    if (scheme > 0 && !is_web_scheme(cleaned)) {
        error_set(error, "only http and https URLs are probed");
        return NULL;
    }
    const char *rest = cleaned + scheme;
    g_auto(Origin) origin = {.is_https =
                                 scheme > 0 ? has_scheme(cleaned, "https:") : base->is_https};
    g_autofree char *path = NULL;
    if (origin.is_https != base->is_https || strspn(rest, SLASHES) >= 2) {
        const char *tail = parse_authority(rest + strspn(rest, SLASHES), &origin, error);
        if (tail == NULL) {
            return NULL;
        }
        path = g_strdup(tail);
    } else {
        origin.host = g_strdup(base->host);
        origin.port = base->port;
        origin.is_address = base->is_address;
        path = join_paths(base->path, rest);
    }
    if (origin.credentials == NULL && may_inherit_credentials(base, &origin)) {
        origin.credentials = g_strdup(base->credentials);
    }
    return assemble(&origin, path, error);
}

char *probe_url_with_credentials(const ProbeUrl *url)
{
    if (url->credentials == NULL) {
        return g_strdup(url->text);
    }
    int prefix = (int)(scheme_length(url->text) + strlen("//"));
    return g_strdup_printf("%.*s%s@%s", prefix, url->text, url->credentials, url->text + prefix);
}

size_t probe_url_bytes(const ProbeUrl *url)
{
    return strlen(url->text) + (url->credentials != NULL ? strlen(url->credentials) : 0);
}

ProbeUrl *probe_url_retain(ProbeUrl *url)
{
    ((struct counted_url *)url)->holders++;
    return url;
}

void probe_url_release(ProbeUrl *url)
{
    if (url != NULL && --((struct counted_url *)url)->holders == 0) {
        g_free(url);
    }
}
