/* The address guard: its classes as a pure function, and the whole path on loopback alone. */
#include "fixture.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static void special_addresses_have_their_class(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"0.0.0.0", "unspecified"},
        {"10.255.255.255", "private"},
        {"100.64.0.0", "carrier"},
        {"127.255.0.1", "loopback"},
        {"169.254.1.1", "link-local"},
        {"172.31.255.255", "private"},
        {"192.0.0.8", "reserved"},
        {"192.168.0.1", "private"},
        {"198.19.0.1", "benchmarking"},
        {"203.0.113.9", "documentation"},
        {"239.1.1.1", "multicast"},
        {"255.255.255.255", "reserved"},
        {"::", "unspecified"},
        {"::1", "loopback"},
        {"::ffff:127.0.0.1", "loopback"},
        {"::127.0.0.1", "reserved"},
        {"64:ff9b::10.0.0.1", "private"},
        {"64:ff9b:1::1", "reserved"},
        {"2001::1", "reserved"},
        {"2001:db8::1", "documentation"},
        {"2002:7f00:1::", "6to4"},
        {"fd00::1", "private"},
        {"febf::1", "link-local"},
        {"fec0::1", "reserved"},
        {"ff02::1", "multicast"},
        {"nonsense", "unknown"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_non_null(probe_address_class(cases[i][0]));
        assert_contains(probe_address_class(cases[i][0]), cases[i][1]);
    }
}

static void neighbours_of_special_ranges_are_public(void **state)
{
    (void)state;
    static const char *const addresses[] = {
        "9.255.255.255", "11.0.0.0",        "100.63.255.255",    "100.128.0.0",
        "128.0.0.0",     "172.15.255.255",  "172.32.0.0",        "223.255.255.255",
        "2001:200::1",   "::ffff:11.0.0.1", "64:ff9b::11.0.0.1",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(addresses); i++) {
        assert_null(probe_address_class(addresses[i]));
    }
}

static void allow_list_admits_only_its_entries(void **state)
{
    (void)state;
    g_autoptr(ProbeGuard) guard =
        probe_guard_create(true, LIST("Bücher.test", "*.shop.test"), LIST("10.1.0.0/17"), NULL);
    assert_null(probe_guard_refusal(guard, "xn--bcher-kva.test.", "11.0.0.1"));
    assert_null(probe_guard_refusal(guard, "a.b.shop.test", "11.0.0.1"));
    assert_null(probe_guard_refusal(guard, "any.test", "::ffff:10.1.127.1"));
    assert_non_null(probe_guard_refusal(guard, "any.test", "10.1.128.1"));
    assert_non_null(probe_guard_refusal(guard, "myshop.test", "11.0.0.1"));
    assert_string_equal(probe_guard_refusal(guard, "a.shop.test", "10.2.0.1"), "a private address");

    assert_null(probe_guard_create(false, LIST("http://a.test/"), NULL, NULL));
    assert_null(probe_guard_create(false, NULL, LIST("10.0.0.0/33"), NULL));
}

static int resolve_to_loopback(const char *name, GString *addresses)
{
    (void)name;
    g_string_append(addresses, "127.0.0.1");
    return 0;
}

static void public_only_blocks_loopback_however_it_is_spelled(void **state)
{
    struct fixture *f = *state;
    f->guard = probe_guard_create(true, NULL, NULL, NULL);
    f->options.resolve = resolve_to_loopback;
    static const char *const hosts[] = {
        "127.0.0.1",  "127.1",     "0x7f000001",         "2130706433",
        "0177.0.0.1", "localhost", "[::ffff:127.0.0.1]", "looks-public.test",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(hosts); i++) {
        const ProbeResult *result = probe(f, "http://%s:%d/", hosts[i], f->port);
        assert_failed(result, "blocked");
        assert_contains(result->detail, "loopback");
    }
    assert_int_equal(site_requests(f), 0);
}

static void every_redirect_is_vetted(void **state)
{
    struct fixture *f = *state;
    f->guard = probe_guard_create(false, LIST("good.localhost"), NULL, NULL);
    assert_answered(probe(f, "http://good.localhost:%d/to?/", f->port), PROBE_OK, 200);
    assert_failed(probe(f, "http://good.localhost:%d/to?%s/", f->port, f->origin), "blocked");
    assert_int_equal(practice_site_counts(f->site, "127.0.0.1").requests, 0);
}

static void listed_net_opens_only_itself(void **state)
{
    struct fixture *f = *state;
    f->guard = probe_guard_create(true, NULL, LIST("127.0.0.1/32"), NULL);
    assert_answered(probe(f, "/"), PROBE_OK, 200);
    assert_failed(probe(f, "/to?http://127.0.0.2:%d/", f->port), "blocked");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(special_addresses_have_their_class),
        cmocka_unit_test(neighbours_of_special_ranges_are_public),
        cmocka_unit_test(allow_list_admits_only_its_entries),
        fixture_test(public_only_blocks_loopback_however_it_is_spelled),
        fixture_test(every_redirect_is_vetted),
        fixture_test(listed_net_opens_only_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
