/* What a user does in a browser, whichever make it is. */
#include "driver.h"

#include "pages.h"
#include "support/test.h"

#include <string.h>

#define PATIENCE_US (90 * G_TIME_SPAN_SECOND)
#define POLL_US 10000
#define PRELUDE "const all = (selector) => [...document.querySelectorAll(selector)];"

Browser *browser_start(const struct driver *driver, const char *folder)
{
    Browser *browser = g_new0(Browser, 1);
    browser->driver = driver;
    driver->start(browser, folder);
    return browser;
}

void browser_stop(Browser *browser)
{
    browser->driver->quit(browser);
    g_subprocess_wait(browser->process, NULL, NULL);
    fclose(browser->replies);
    g_object_unref(browser->process);
    json_decref(browser->session);
    g_free(browser);
}

void browser_open(Browser *browser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *url = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* Going to another part of the same page would load nothing. */
    if (strchr(url, '#') != NULL) {
        browser->driver->load(browser, "about:blank");
    }
    browser->driver->load(browser, url);
}

json_t *browser_evaluate(Browser *browser, const char *expression)
{
    g_autofree char *body = g_strdup_printf(PRELUDE "return (%s);", expression);
    return browser->driver->run(browser, body);
}

void browser_await(Browser *browser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *condition = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (gint64 end = g_get_monotonic_time() + PATIENCE_US; g_get_monotonic_time() < end;) {
        json_auto_t *value = browser_evaluate(browser, condition);
        if (json_is_true(value)) {
            return;
        }
        g_usleep(POLL_US);
    }
    json_auto_t *text = browser_evaluate(browser, "document.body.innerText");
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
    return browser_evaluate(browser, expression);
}

static void drag_across(Browser *browser, const json_t *box, double from, double to)
{
    double left = json_number_value(json_at(box, "0"));
    double width = json_number_value(json_at(box, "1"));
    browser->driver->drag(browser, (int)(left + from * width), (int)(left + to * width),
                          (int)json_number_value(json_at(box, "2")));
}

void browser_click(Browser *browser, const char *selector, const char *text)
{
    json_auto_t *box = locate(browser, selector, text);
    drag_across(browser, box, 0.5, 0.5);
}

void browser_drag(Browser *browser, const char *selector, double from, double to)
{
    json_auto_t *box = locate(browser, selector, "");
    drag_across(browser, box, from, to);
}

void browser_press(Browser *browser, const char *key)
{
    browser->driver->press(browser, key);
}

void browser_retype(Browser *browser, const char *from, const char *to)
{
    browser_await(browser,
                  "all('textarea').some((e) => { const at = e.value.indexOf(\"%s\"); e.focus();"
                  "e.setSelectionRange(at, at + %zu); return at >= 0; })",
                  from, strlen(from));
    browser->driver->type(browser, to);
}
