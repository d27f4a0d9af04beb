/* Headless Chromium, driven over its DevTools pipe: JSON messages that each end in a NUL. */
#include "browser.h"

#include "pages.h"
#include "support/test.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE_US (30 * G_TIME_SPAN_SECOND)
#define POLL_US 10000
#define PRELUDE "const all = (selector) => [...document.querySelectorAll(selector)];"

struct browser {
    GSubprocess *process;
    FILE *commands;
    FILE *replies;
    json_t *session; /* of the page, once there is one */
    int last_id;
    int loads;
};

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
    if (g_strcmp0(method, "Runtime.exceptionThrown") == 0 ||
        g_strcmp0(method, "Runtime.consoleAPICalled") == 0 ||
        g_strcmp0(text_at(message, "params.entry.level"), "error") == 0 ||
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
        "--disable-quic", "--no-first-run", "--disable-background-networking",
        "--disable-component-update", "--disable-sync", "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        geteuid() == 0 ? "--no-sandbox" : NULL, NULL);
    assert_non_null(browser->process);
    browser->commands = fdopen(commands[1], "w");
    browser->replies = fdopen(replies[0], "r");
}

Browser *browser_start(const char *folder)
{
    Browser *browser = g_new0(Browser, 1);
    launch(browser, folder);
    json_auto_t *target =
        call(browser, "Target.createTarget", json_pack("{ss}", "url", "about:blank"));
    json_object_set_new(target, "flatten", json_true());
    json_auto_t *attached = call(browser, "Target.attachToTarget", json_incref(target));
    browser->session = json_incref(json_at(attached, "sessionId"));
    tell(browser, "Page.enable", NULL);
    tell(browser, "Runtime.enable", NULL);
    tell(browser, "Log.enable", NULL);
    return browser;
}

void browser_stop(Browser *browser)
{
    /* It exits when its pipe closes. */
    fclose(browser->commands);
    g_subprocess_wait(browser->process, NULL, NULL);
    fclose(browser->replies);
    g_object_unref(browser->process);
    json_decref(browser->session);
    g_free(browser);
}

static void load(Browser *browser, const char *url)
{
    int loads = browser->loads;
    tell(browser, "Page.navigate", json_pack("{ss}", "url", url));
    while (browser->loads == loads) {
        json_decref(receive(browser));
    }
}

void browser_open(Browser *browser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *url = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    load(browser, "about:blank");
    load(browser, url);
}

static json_t *evaluate(Browser *browser, const char *expression)
{
    g_autofree char *block = g_strdup_printf("{" PRELUDE "(%s)}", expression);
    json_auto_t *result = call(browser, "Runtime.evaluate",
                               json_pack("{ss sb}", "expression", block, "returnByValue", true));
    return json_incref(json_at(result, "result.value"));
}

void browser_await(Browser *browser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *condition = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (gint64 end = g_get_monotonic_time() + PATIENCE_US; g_get_monotonic_time() < end;) {
        json_auto_t *value = evaluate(browser, condition);
        if (json_is_true(value)) {
            return;
        }
        g_usleep(POLL_US);
    }
    json_auto_t *text = evaluate(browser, "document.body.innerText");
    fail_msg("never true: %s\nThe page says:\n%s", condition, json_string_value(text));
}

static char *finder(const char *selector, const char *text)
{
    return g_strdup_printf("all(\"%s\").find((e) => e.textContent.includes(\"%s\"))", selector,
                           text);
}

void browser_await_text(Browser *browser, const char *selector, const char *text)
{
    g_autofree char *element = finder(selector, text);
    browser_await(browser, "%s !== undefined", element);
}

/* Scrolls to the element, and returns its left, its width and its middle height. */
static json_t *locate(Browser *browser, const char *selector, const char *text)
{
    browser_await_text(browser, selector, text);
    g_autofree char *element = finder(selector, text);
    g_autofree char *expression = g_strdup_printf(
        "((e) => { e.scrollIntoView({block: 'center'}); const box = e.getBoundingClientRect();"
        "return [box.x, box.width, box.y + box.height / 2]; })(%s)",
        element);
    return evaluate(browser, expression);
}

static void mouse(Browser *browser, const char *type, const json_t *box, double across)
{
    double x = json_number_value(json_at(box, "0")) + across * json_number_value(json_at(box, "1"));
    tell(browser, "Input.dispatchMouseEvent",
         json_pack("{ss sf sO ss si}", "type", type, "x", x, "y", json_at(box, "2"), "button",
                   "left", "clickCount", 1));
}

void browser_click(Browser *browser, const char *selector, const char *text)
{
    json_auto_t *box = locate(browser, selector, text);
    mouse(browser, "mousePressed", box, 0.5);
    mouse(browser, "mouseReleased", box, 0.5);
}

void browser_drag(Browser *browser, const char *selector, double from, double to)
{
    json_auto_t *box = locate(browser, selector, "");
    mouse(browser, "mousePressed", box, from);
    mouse(browser, "mouseMoved", box, to);
    mouse(browser, "mouseReleased", box, to);
}

void browser_press(Browser *browser, const char *key)
{
    tell(browser, "Input.dispatchKeyEvent", json_pack("{ss ss}", "type", "keyDown", "key", key));
    tell(browser, "Input.dispatchKeyEvent", json_pack("{ss ss}", "type", "keyUp", "key", key));
}

void browser_retype(Browser *browser, const char *from, const char *to)
{
    browser_await(browser,
                  "all('textarea').some((e) => { const at = e.value.indexOf(\"%s\"); e.focus();"
                  "e.setSelectionRange(at, at + %zu); return at >= 0; })",
                  from, strlen(from));
    tell(browser, "Input.insertText", json_pack("{ss}", "text", to));
}
