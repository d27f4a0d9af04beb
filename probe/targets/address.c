/* Ranges of IP addresses, and which of them are not the public internet. */
#include "address.h"

#include "probe/guard.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <string.h>

#define MAPPED_BITS 96
#define MAPPED_BYTES 12

/* The first match decides. */
static const struct {
    const char *range;
    const char *class; /* NULL for public */
} ranges[] = {
    {"0.0.0.0/8", "an unspecified address"},
    {"10.0.0.0/8", "a private address"},
    {"100.64.0.0/10", "a carrier-grade NAT address"},
    {"127.0.0.0/8", "a loopback address"},
    {"169.254.0.0/16", "a link-local address"},
    {"172.16.0.0/12", "a private address"},
    {"192.0.0.0/24", "a reserved address"},
    {"192.0.2.0/24", "a documentation address"},
    {"192.88.99.0/24", "a reserved address"},
    {"192.168.0.0/16", "a private address"},
    {"198.18.0.0/15", "a benchmarking address"},
    {"198.51.100.0/24", "a documentation address"},
    {"203.0.113.0/24", "a documentation address"},
    {"224.0.0.0/4", "a multicast address"},
    {"240.0.0.0/4", "a reserved address"},
    {"0.0.0.0/0", NULL},
    {"::", "an unspecified address"},
    {"::1", "a loopback address"},
    {"2001::/23", "a reserved address"},
    {"2001:db8::/32", "a documentation address"},
    {"2002::/16", "a 6to4 address"},
    {"3fff::/20", "a documentation address"},
    {"2000::/3", NULL},
    {"fc00::/7", "a private address"},
    {"fe80::/10", "a link-local address"},
    {"ff00::/8", "a multicast address"},
};

static pthread_once_t parse_once = PTHREAD_ONCE_INIT;
static struct net nets[G_N_ELEMENTS(ranges)];
static struct net nat64;

static void map_ipv4(struct in6_addr *address)
{
    static const uint8_t prefix[MAPPED_BYTES] = {[10] = 0xff, [11] = 0xff};
    memcpy(address->s6_addr, prefix, sizeof prefix);
}

bool net_parse(const char *text, struct net *net)
{
    const char *slash = strchrnul(text, '/');
    g_autofree char *address = g_strndup(text, (size_t)(slash - text));
    unsigned skipped_bits = 0;
    if (inet_pton(AF_INET, address, net->address.s6_addr + MAPPED_BYTES) == 1) {
        map_ipv4(&net->address);
        skipped_bits = MAPPED_BITS;
    } else if (inet_pton(AF_INET6, address, &net->address) != 1) {
        return false;
    }
    guint64 bits = 128 - skipped_bits;
    if (*slash == '/' && !g_ascii_string_to_unsigned(slash + 1, 10, 0, bits, &bits, NULL)) {
        return false;
    }
    net->prefix_bits = skipped_bits + (unsigned)bits;
    return true;
}

bool net_contains(const struct net *net, const struct in6_addr *address)
{
    /* An IPv6 range such as ::/0 does not take in IPv4. */
    if (IN6_IS_ADDR_V4MAPPED(address) && net->prefix_bits < MAPPED_BITS) {
        return false;
    }
    unsigned bytes = net->prefix_bits / 8;
    unsigned bits = net->prefix_bits % 8;
    return memcmp(net->address.s6_addr, address->s6_addr, bytes) == 0 &&
           (bits == 0 ||
            (net->address.s6_addr[bytes] ^ address->s6_addr[bytes]) >> (8 - bits) == 0);
}

static void parse_ranges(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        net_parse(ranges[i].range, &nets[i]);
    }
    net_parse("64:ff9b::/96", &nat64);
}

const char *probe_address_class(const char *address)
{
    pthread_once(&parse_once, parse_ranges);
    struct net parsed;
    if (!net_parse(address, &parsed)) {
        return "an unknown kind of address";
    }
    /* An IPv6-only network reaches all of IPv4 through this range. */
    if (net_contains(&nat64, &parsed.address)) {
        map_ipv4(&parsed.address);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        if (net_contains(&nets[i], &parsed.address)) {
            return ranges[i].class;
        }
    }
    return "a reserved address";
}
