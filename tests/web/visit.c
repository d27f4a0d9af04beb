/* A browser beside a running workshop. */
#include "visit.h"

#include "pages.h"
#include "support/scratch.h"
#include "support/test.h"

/* A socket that is bound but does not listen lets the server share its port. */
static void reserve_port(struct visit *visit)
{
    g_autoptr(GSocketAddress) any = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    visit->reservation =
        g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL);
    assert_true(g_socket_bind(visit->reservation, any, TRUE, NULL));
    g_autoptr(GSocketAddress) bound = g_socket_get_local_address(visit->reservation, NULL);
    visit->port = g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound));
}

static int begin(void **state, const struct driver *driver)
{
    struct visit *visit = *state = g_new0(struct visit, 1);
    visit->folder = scratch_folder();
    visit->browser = browser_start(driver, visit->folder);
    reserve_port(visit);
    visit->server = workshop_start("", &visit->port);
    return 0;
}

int visit_in_chromium(void **state)
{
    return begin(state, &chromium_driver);
}

int visit_in_firefox(void **state)
{
    return begin(state, &firefox_driver);
}

int visit_end(void **state)
{
    struct visit *visit = *state;
    workshop_stop(visit->server);
    browser_stop(visit->browser);
    g_object_unref(visit->reservation);
    g_free(visit);
    return 0;
}

void restart_workshop(struct visit *visit, const char *arguments)
{
    workshop_stop(visit->server);
    visit->server = workshop_start(arguments, &visit->port);
}

Browser *open_lesson(const struct visit *visit, const char *place)
{
    browser_open(visit->browser, "http://127.0.0.1:%u/#%s", visit->port, place);
    return visit->browser;
}

Browser *open_report(const struct visit *visit, const char *arguments, const char *input)
{
    g_autofree char *path = g_build_filename(visit->folder, "page.html", NULL);
    remove(path);
    g_autoptr(GSubprocess) process = lifeguard_start("%s --report '%s'", arguments, path);
    g_autoptr(Outcome) outcome = lifeguard_finish(process, input);
    assert_in_range(outcome->status, 0, 2);
    browser_open(visit->browser, "file://%s", path);
    return visit->browser;
}

json_t *places_of(Browser *browser, const char *selector)
{
    g_autofree char *expression =
        g_strdup_printf("all('%s').map((e) => e.getBoundingClientRect()).map((box) => "
                        "[box.x + scrollX, box.y + scrollY, box.width].map(Math.round))",
                        selector);
    json_t *places = browser_evaluate(browser, expression);
    assert_true(json_array_size(places) > 0);
    return places;
}

void catch_copies(Browser *browser)
{
    browser_await(
        browser,
        "(navigator.clipboard.writeText = async (text) => { window.copied = text; }, true)");
}

void assert_legible(Browser *browser)
{
    browser_await(browser, "all('main *').every((e) => !e.textContent || "
                           "parseFloat(getComputedStyle(e).fontSize) >= 12)");
    browser_await(browser, "document.documentElement.scrollWidth <= innerWidth");
    browser_await(browser, "all('.shaft').every((shaft) => { const scene = shaft.closest('.scene');"
                           "const cards = [...scene.querySelectorAll('.card')].map((e) => "
                           "[e.offsetLeft, e.offsetTop, e.offsetWidth, e.offsetHeight]);"
                           "for (let at = 0; at < shaft.getTotalLength(); at += 9) { const {x, y} "
                           "= shaft.getPointAtLength(at);"
                           "if (cards.some(([l, t, w, h]) => x > l + 1 && x < l + w - 1 && y > t + "
                           "1 && y < t + h - 1)) { return false; } }"
                           "return true; })");
}

void await_arrows(Browser *browser, const char *pattern)
{
    browser_await(
        browser,
        "/^(%s)$/.test(all('.arrow').map((arrow) => ['.shaft', '.head'].map((part) => {"
        "const {x, y} = arrow.querySelector(part).getPointAtLength(0);"
        "return all('.card').find((e) => x >= e.offsetLeft && x <= e.offsetLeft + e.offsetWidth && "
        "y >= e.offsetTop && y <= e.offsetTop + e.offsetHeight)?.firstChild.textContent ?? 'seats';"
        "}).join('>')).sort().join())",
        pattern);
}
