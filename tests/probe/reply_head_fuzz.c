/* Any bytes as a site's reply: the pieces that they arrive in change nothing, and a redirect takes
 * no credentials to another host. */
#include "engine/reply_head.h"
#include "probe/url.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void follow(const char *location)
{
    g_autoptr(ProbeUrl) base = probe_url_parse("https://user:secret@a.test/b/c?d", NULL);
    g_autoptr(ProbeUrl) next = probe_url_follow(base, location, NULL);
    if (next == NULL) {
        return;
    }
    for (const char *at = next->text; *at != '\0'; at++) {
        g_assert_true(g_ascii_isgraph(*at));
    }
    if (g_strcmp0(next->credentials, base->credentials) == 0 && strchr(location, '@') == NULL) {
        g_assert_true(g_str_has_prefix(next->text, "https://a.test/"));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *bytes = (const char *)data;
    struct reply_head whole = {0};
    struct reply_head pieces = {0};
    reply_head_feed(&whole, bytes, size);
    for (size_t at = 0; at < size; at++) {
        reply_head_feed(&pieces, bytes + at, 1);
    }
    g_assert_true(whole.state == pieces.state && whole.status == pieces.status);
    g_assert_cmpstr(whole.location, ==, pieces.location);
    g_assert_true(whole.retry_after_s >= 0);
    if (whole.location != NULL) {
        follow(whole.location);
    }
    reply_head_clear(&whole);
    reply_head_clear(&pieces);
    return 0;
}
