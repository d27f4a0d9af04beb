/* Headless Chromium, driven over its DevTools pipe: JSON messages that each end in a NUL. */
#include "driver.h"

#include "pages.h"
#include "support/test.h"

#include <fcntl.h>
#include <unistd.h>

/* Chromium's own pages, and the processes that it keeps ready, only slow the tests. */
#define UNUSED_FEATURES                                                                            \
    "--disable-features=RenderDocument,BackForwardCache,ProactivelySwapBrowsingInstance,"          \
    "SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,"          \
    "WebUIReloadButton,Translate,OptimizationHints"

static json_t *receive(Browser *browser)
{
    char *text = NULL;
    size_t capacity = 0;
    if (getdelim(&text, &capacity, '\0', browser->replies) < 0) {
        fail_msg("Chromium has ended");
    }
    json_t *message = json_loads(text, 0, NULL);
    const char *method = text_at(message, "method");
    browser->loads += g_strcmp0(method, "Page.loadEventFired") == 0;
    /* The page itself reports a server that does not answer. */
    bool is_offline = g_strcmp0(text_at(message, "params.entry.text"),
                                "Failed to load resource: net::ERR_CONNECTION_REFUSED") == 0;
    if (g_strcmp0(method, "Runtime.exceptionThrown") == 0 ||
        g_strcmp0(method, "Runtime.consoleAPICalled") == 0 ||
        (g_strcmp0(text_at(message, "params.entry.level"), "error") == 0 && !is_offline) ||
        g_strcmp0(text_at(message, "params.entry.level"), "warning") == 0 ||
        json_at(message, "error") != NULL || json_at(message, "result.exceptionDetails") != NULL) {
        fail_msg("the browser complains: %s", text);
    }
    free(text);
    return message;
}

/* Takes the reference to `parameters`. */
static json_t *call(Browser *browser, const char *method, json_t *parameters)
{
    json_auto_t *command = json_pack("{si ss so* sO*}", "id", ++browser->last_id, "method", method,
                                     "params", parameters, "sessionId", browser->session);
    json_dumpf(command, browser->commands, 0);
    fputc('\0', browser->commands);
    assert_int_equal(fflush(browser->commands), 0);
    for (;;) {
        json_auto_t *message = receive(browser);
        if (int_at(message, "id") == browser->last_id) {
            return json_incref(json_at(message, "result"));
        }
    }
}

static void tell(Browser *browser, const char *method, json_t *parameters)
{
    json_decref(call(browser, method, parameters));
}

static void launch(Browser *browser, const char *folder)
{
    int commands[2];
    int replies[2];
    assert_int_equal(pipe2(commands, O_CLOEXEC), 0);
    assert_int_equal(pipe2(replies, O_CLOEXEC), 0);
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_subprocess_launcher_take_fd(launcher, commands[0], 3);
    g_subprocess_launcher_take_fd(launcher, replies[1], 4);
    g_autofree char *profile = g_strdup_printf("--user-data-dir=%s/profile", folder);
    /* Chromium will not start its sandbox as root. */
    browser->process = g_subprocess_launcher_spawn(
        launcher, NULL, "chromium", "--headless", "--remote-debugging-pipe", profile,
        "--window-size=1366,900", "--force-prefers-reduced-motion", "--disable-gpu",
        "--disable-quic", "--disable-popup-blocking", "--no-first-run",
        "--disable-background-networking", "--disable-component-update", "--disable-sync",
        "--no-startup-window", "--disable-extensions", UNUSED_FEATURES, "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        geteuid() == 0 ? "--no-sandbox" : NULL, NULL);
    assert_non_null(browser->process);
    browser->commands = fdopen(commands[1], "w");
    browser->replies = fdopen(replies[0], "r");
}

static void start(Browser *browser, const char *folder)
{
    launch(browser, folder);
    json_auto_t *target =
        call(browser, "Target.createTarget", json_pack("{ss}", "url", "about:blank"));
    json_object_set_new(target, "flatten", json_true());
    json_auto_t *attached = call(browser, "Target.attachToTarget", json_incref(target));
    browser->session = json_incref(json_at(attached, "sessionId"));
    tell(browser, "Page.enable", NULL);
    tell(browser, "Runtime.enable", NULL);
    tell(browser, "Log.enable", NULL);
}

/* It exits when its pipe closes. */
static void quit(Browser *browser)
{
    fclose(browser->commands);
}

static void load(Browser *browser, const char *url)
{
    int loads = browser->loads;
    tell(browser, "Page.navigate", json_pack("{ss}", "url", url));
    while (browser->loads == loads) {
        json_decref(receive(browser));
    }
}

static json_t *run(Browser *browser, const char *body)
{
    g_autofree char *expression = g_strdup_printf("(() => {%s})()", body);
    json_auto_t *result =
        call(browser, "Runtime.evaluate",
             json_pack("{ss sb}", "expression", expression, "returnByValue", true));
    return json_incref(json_at(result, "result.value"));
}

static void mouse(Browser *browser, const char *type, int x, int y)
{
    tell(browser, "Input.dispatchMouseEvent",
         json_pack("{ss si si ss si}", "type", type, "x", x, "y", y, "button", "left", "clickCount",
                   1));
}

static void drag(Browser *browser, int from_x, int to_x, int y)
{
    mouse(browser, "mousePressed", from_x, y);
    if (to_x != from_x) {
        mouse(browser, "mouseMoved", to_x, y);
    }
    mouse(browser, "mouseReleased", to_x, y);
}

static void press(Browser *browser, const char *key)
{
    tell(browser, "Input.dispatchKeyEvent", json_pack("{ss ss}", "type", "keyDown", "key", key));
    tell(browser, "Input.dispatchKeyEvent", json_pack("{ss ss}", "type", "keyUp", "key", key));
}

static void type(Browser *browser, const char *text)
{
    tell(browser, "Input.insertText", json_pack("{ss}", "text", text));
}

void browser_resize(Browser *browser, int width, int height)
{
    assert_ptr_equal(browser->driver, &chromium_driver);
    tell(browser, "Emulation.setDeviceMetricsOverride",
         json_pack("{si si si sb}", "width", width, "height", height, "deviceScaleFactor", 1,
                   "mobile", false));
    browser_await(browser, "innerWidth == %d", width);
}

const struct driver chromium_driver = {start, quit, load, run, drag, press, type};
