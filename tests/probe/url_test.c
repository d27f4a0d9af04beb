/* URLs as people type them, and Location headers as sites send them. Nothing is contacted. */
#include "support/test.h"

#include "probe/url.h"

static void urls_become_what_a_browser_would_send(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a.test", "https://a.test/"},
        {"a.test:8443/x", "https://a.test:8443/x"},
        {"//a.test?q", "https://a.test/?q"},
        {" HTTP://A.Test:80/Path#part\r", "http://a.test/Path"},
        {"http:/a.test:/", "http://a.test/"},
        {"https:\\\\a.test\\b\\c?d\\e", "https://a.test/b/c?d\\e"},
        {"a.test/b/./c/%2E%2e/../../d//e/..", "https://a.test/d//"},
        {"a.test/a b/100%/{x}?k=é&v='{y}'",
         "https://a.test/a%20b/100%/%7Bx%7D?k=%C3%A9&v=%27{y}%27"},
        {"Faß.test", "https://xn--fa-hia.test/"},
        {"ａ。test", "https://a.test/"},
        {"☃.test", "https://xn--n3h.test/"},
        {"my_host.t%65st.", "https://my_host.test./"},
        {"0x7f.1", "https://127.0.0.1/"},
        {"[0:0::1]:81", "https://[::1]:81/"},
        {"user:p@ss@a.test", "https://a.test/"},
        {"http://a.test\\@b.test/", "http://a.test/@b.test/"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ProbeUrl) url = probe_url_parse(cases[i][0], NULL);
        assert_string_equal(url != NULL ? url->text : cases[i][0], cases[i][1]);
    }
}

static void bad_urls_are_refused_with_a_reason(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "no host"},
        {"http://", "no host"},
        {"/just/a/path", "no host"},
        {"ftp://a.test/", "only http"},
        {"file:///tmp/x", "only http"},
        {"mailto:me@a.test", "only http"},
        {"me@a.test", "email"},
        {"http//a.test", "colon"},
        {"two words", "host"},
        {"a..test", "host"},
        {"1.2.3.256", "host"},
        {"http://::1/", "host"},
        {"a.test:65536", "port"},
        {"http://user:sec/ret@a.test/", "port"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(probe_url_parse(cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
}

static void locations_resolve_and_keep_credentials_at_home(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"d", "http://u:p@a.test/b/d"},
        {"../d e", "http://u:p@a.test/d%20e"},
        {"?r", "http://u:p@a.test/b/c?r"},
        {"#part", "http://u:p@a.test/b/c?q/x"},
        {"http:/d", "http://u:p@a.test/d"},
        {"https://a.test/", "https://u:p@a.test/"},
        {"//a.test:81", "http://a.test:81/"},
        {"/\\b.test", "http://b.test/"},
        {"http://sub.a.test", "http://sub.a.test/"},
    };
    g_autoptr(ProbeUrl) base = probe_url_parse("http://u:p@a.test/b/c?q/x", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ProbeUrl) url = probe_url_follow(base, cases[i][0], NULL);
        g_autofree char *text = probe_url_with_credentials(url);
        assert_string_equal(text, cases[i][1]);
    }
    g_autoptr(ProbeUrl) secure = probe_url_parse("https://u:p@a.test/", NULL);
    g_autoptr(ProbeUrl) plain = probe_url_follow(secure, "http://a.test/", NULL);
    assert_null(plain->credentials);
}

static void reading_a_url_again_changes_nothing(void **state)
{
    (void)state;
    static const char *const pieces[] = {"http://", "a",   "B.test", "/", "\\",   ".",
                                         "..",      "%2e", "%",      ":", "8",    "@",
                                         "?",       "#",   " ",      "é", "[::1]"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int valid = 0;
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 1, 10); count > 0; count--) {
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        }
        g_autoptr(ProbeUrl) url = probe_url_parse(text->str, NULL);
        if (url != NULL) {
            g_autofree char *whole = probe_url_with_credentials(url);
            g_autoptr(ProbeUrl) again = probe_url_parse(whole, NULL);
            assert_string_equal(again != NULL ? again->text : text->str, url->text);
            assert_int_equal(g_strcmp0(again->credentials, url->credentials), 0);
            valid++;
        }
    }
    assert_true(valid > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(urls_become_what_a_browser_would_send),
        cmocka_unit_test(bad_urls_are_refused_with_a_reason),
        cmocka_unit_test(locations_resolve_and_keep_credentials_at_home),
        cmocka_unit_test(reading_a_url_again_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
