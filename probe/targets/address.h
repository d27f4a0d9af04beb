/* Ranges of IP addresses. IPv4 is held in its IPv4-mapped form, so that 127.0.0.1 and
 * ::ffff:127.0.0.1, which reach the same place, are the same value. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

struct net {
    struct in6_addr address;
    unsigned prefix_bits;
};

/* Reads "10.0.0.0/8", "fc00::/7" or a single address. */
bool net_parse(const char *text, struct net *net);

bool net_contains(const struct net *net, const struct in6_addr *address);
