/* Which hosts and addresses a probe may connect to. */
#include "probe/guard.h"

#include "address.h"
#include "base/error.h"
#include "probe/url.h"

#include <string.h>

#define DIGEST_CHARACTERS 16
#define NOT_LISTED "not on the allow-list"

struct probe_guard {
    bool public_only;
    GPtrArray *patterns; /* of names, with no final dot */
    GArray *nets;
};

static char *without_final_dot(const char *name)
{
    return g_strndup(name, strlen(name) - g_str_has_suffix(name, "."));
}

static bool allow_net(ProbeGuard *guard, const char *text, GError **error)
{
    struct net net;
    if (!net_parse(text, &net)) {
        return error_set(error, "'%s' is not a network; write it like 10.1.0.0/16 or fd00::/8",
                         text);
    }
    g_array_append_val(guard->nets, net);
    return true;
}

static bool allow_host(ProbeGuard *guard, const char *text, GError **error)
{
    if (strcmp(text, "*") == 0) {
        g_ptr_array_add(guard->patterns, g_strdup(text));
        return true;
    }
    const char *wildcard = g_str_has_prefix(text, "*.") ? "*." : "";
    bool is_address = false;
    g_autofree char *host = probe_host_parse(text + strlen(wildcard), &is_address);
    if (host == NULL || (is_address && wildcard[0] != '\0')) {
        return error_set(error, "'%s' is not a host; write it like example.org or *.example.org",
                         text);
    }
    if (is_address) {
        return allow_net(guard, host, error);
    }
    g_autofree char *name = without_final_dot(host);
    g_ptr_array_add(guard->patterns, g_strconcat(wildcard, name, NULL));
    return true;
}

ProbeGuard *probe_guard_create(bool public_only, const char *const *hosts, const char *const *nets,
                               GError **error)
{
    g_autoptr(ProbeGuard) guard = g_new(ProbeGuard, 1);
    *guard = (ProbeGuard){
        .public_only = public_only,
        .patterns = g_ptr_array_new_with_free_func(g_free),
        .nets = g_array_new(FALSE, FALSE, sizeof(struct net)),
    };
    for (; hosts != NULL && *hosts != NULL; hosts++) {
        if (!allow_host(guard, *hosts, error)) {
            return NULL;
        }
    }
    for (; nets != NULL && *nets != NULL; nets++) {
        if (!allow_net(guard, *nets, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&guard);
}

void probe_guard_destroy(ProbeGuard *guard)
{
    g_ptr_array_unref(guard->patterns);
    g_array_unref(guard->nets);
    g_free(guard);
}

static bool lists_host(const ProbeGuard *guard, const char *host)
{
    g_autofree char *name = without_final_dot(host);
    for (guint i = 0; i < guard->patterns->len; i++) {
        if (g_pattern_match_simple(guard->patterns->pdata[i], name)) {
            return true;
        }
    }
    return false;
}

static bool lists_address(const ProbeGuard *guard, const char *address)
{
    struct net parsed;
    if (!net_parse(address, &parsed)) {
        return false;
    }
    for (guint i = 0; i < guard->nets->len; i++) {
        if (net_contains(&g_array_index(guard->nets, struct net, i), &parsed.address)) {
            return true;
        }
    }
    return false;
}

const char *probe_guard_refusal(const ProbeGuard *guard, const char *host, const char *address)
{
    if (guard->nets->len > 0 && (address == NULL || lists_address(guard, address))) {
        return NULL;
    }
    const char *class = guard->public_only && address != NULL ? probe_address_class(address) : NULL;
    if (class != NULL) {
        return class;
    }
    bool has_list = guard->patterns->len > 0 || guard->nets->len > 0;
    return has_list && !lists_host(guard, host) ? NOT_LISTED : NULL;
}

char *probe_guard_digest(const ProbeGuard *guard)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    if (guard != NULL) {
        g_checksum_update(sum, (const guchar *)&guard->public_only, sizeof guard->public_only);
        g_checksum_update(sum, (const guchar *)guard->nets->data,
                          (gssize)(guard->nets->len * sizeof(struct net)));
        for (guint i = 0; i < guard->patterns->len; i++) {
            const char *pattern = guard->patterns->pdata[i];
            g_checksum_update(sum, (const guchar *)pattern, (gssize)strlen(pattern) + 1);
        }
    }
    return g_strndup(g_checksum_get_string(sum), DIGEST_CHARACTERS);
}
