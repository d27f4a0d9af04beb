/* Host names and addresses in the one form that limits, the guard and libcurl all agree on. */
#include "probe/url.h"

#include <arpa/inet.h>
#include <idn2.h>
#include <string.h>

#define MAX_NAME_BYTES 254
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-_."

static char *address_text(int family, const void *address)
{
    char text[INET6_ADDRSTRLEN];
    return g_strdup(inet_ntop(family, address, text, sizeof text));
}

static char *parse_ipv6(const char *text)
{
    g_autofree char *bare = text[0] == '[' && g_str_has_suffix(text, "]")
                                ? g_strndup(text + 1, strlen(text) - 2)
                                : g_strdup(text);
    struct in6_addr address;
    return inet_pton(AF_INET6, bare, &address) == 1 ? address_text(AF_INET6, &address) : NULL;
}

/* libcurl would read the name in the locale's encoding, and so fail under LC_ALL=C. */
static char *to_ascii(const char *name)
{
    if (g_str_is_ascii(name)) {
        return g_ascii_strdown(name, -1);
    }
    /* Browsers also take names that only the older rules allow, such as emoji. */
    uint8_t *encoded = NULL;
    const uint8_t *bytes = (const uint8_t *)name;
    if (idn2_lookup_u8(bytes, &encoded, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL) != IDN2_OK &&
        idn2_lookup_u8(bytes, &encoded, IDN2_NFC_INPUT | IDN2_TRANSITIONAL) != IDN2_OK) {
        return NULL;
    }
    char *copy = g_strdup((const char *)encoded);
    idn2_free(encoded);
    return copy;
}

static bool is_well_formed(const char *name)
{
    size_t length = strlen(name);
    return length > 0 && length <= MAX_NAME_BYTES && strspn(name, NAME_CHARACTERS) == length &&
           name[0] != '.' && strstr(name, "..") == NULL;
}

char *probe_host_parse(const char *text, bool *is_address)
{
    *is_address = true;
    if (strchr(text, ':') != NULL) {
        return parse_ipv6(text);
    }
    struct in_addr address;
    if (inet_pton(AF_INET, text, &address) == 1) {
        return g_strdup(text);
    }
    g_autofree char *name = to_ascii(text);
    if (name == NULL || !is_well_formed(name)) {
        return NULL;
    }

    /* Like a browser, inet_aton reads 0x7f.1 and 2130706433 as 127.0.0.1. */
    g_autofree char *bare = g_strndup(name, strlen(name) - g_str_has_suffix(name, "."));
    if (inet_aton(bare, &address) != 0) {
        return address_text(AF_INET, &address);
    }
    const char *dot = strrchr(bare, '.');
    const char *last_label = dot != NULL ? dot + 1 : bare;
    if (last_label[strspn(last_label, "0123456789")] == '\0') {
        return NULL;
    }
    *is_address = false;
    return g_steal_pointer(&name);
}
