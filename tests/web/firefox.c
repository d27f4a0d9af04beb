/* Headless Firefox, driven by Marionette: JSON messages that each follow their length. */
#include "driver.h"

#include "pages.h"
#include "support/test.h"

#include <glib-unix.h>
#include <string.h>
#include <unistd.h>

#define START_PATIENCE_US (90 * G_TIME_SPAN_SECOND)
#define POLL_US 20000

/* It picks a free port, and reaches nothing that has a name. */
static const char preferences[] = "user_pref('marionette.port', 0);\n"
                                  "user_pref('network.dns.disabled', true);\n"
                                  "user_pref('network.proxy.type', 0);\n"
                                  "user_pref('ui.prefersReducedMotion', 1);\n";

static json_t *receive(Browser *browser)
{
    char *digits = NULL;
    size_t capacity = 0;
    assert_true(getdelim(&digits, &capacity, ':', browser->replies) > 0);
    size_t length = g_ascii_strtoull(digits, NULL, 10);
    free(digits);
    g_autofree char *text = g_malloc(length);
    assert_int_equal(fread(text, 1, length, browser->replies), length);
    return json_loadb(text, length, 0, NULL);
}

/* Takes the reference to `parameters`. */
static json_t *call(Browser *browser, const char *name, json_t *parameters)
{
    json_auto_t *command = json_pack("[iiso]", 0, ++browser->last_id, name, parameters);
    char *text = json_dumps(command, 0);
    fprintf(browser->commands, "%zu:%s", strlen(text), text);
    free(text);
    assert_int_equal(fflush(browser->commands), 0);
    json_auto_t *reply = receive(browser);
    if (!json_is_null(json_at(reply, "2"))) {
        fail_msg("Firefox refuses %s: %s", name, text_at(reply, "2.message"));
    }
    return json_incref(json_at(reply, "3.value"));
}

static void tell(Browser *browser, const char *name, json_t *parameters)
{
    json_decref(call(browser, name, parameters));
}

static guint16 await_port(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "MarionetteActivePort", NULL);
    for (gint64 end = g_get_monotonic_time() + START_PATIENCE_US; g_get_monotonic_time() < end;) {
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL) && text[0] != '\0') {
            return (guint16)g_ascii_strtoull(text, NULL, 10);
        }
        g_usleep(POLL_US);
    }
    fail_msg("Firefox did not start");
    return 0;
}

static void start(Browser *browser, const char *folder)
{
    g_autofree char *profile = g_build_filename(folder, "firefox", NULL);
    g_autofree char *path = g_build_filename(profile, "user.js", NULL);
    assert_int_equal(g_mkdir_with_parents(profile, 0700), 0);
    assert_true(g_file_set_contents(path, preferences, -1, NULL));
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_subprocess_launcher_setenv(launcher, "HOME", profile, TRUE);
    browser->process =
        g_subprocess_launcher_spawn(launcher, NULL, "firefox-esr", "--headless", "--marionette",
                                    "--no-remote", "--profile", profile, NULL);
    assert_non_null(browser->process);

    g_autoptr(GSocket) socket =
        g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL);
    g_autoptr(GSocketAddress) address =
        g_inet_socket_address_new_from_string("127.0.0.1", await_port(profile));
    assert_true(g_socket_connect(socket, address, NULL, NULL));
    assert_true(g_unix_set_fd_nonblocking(g_socket_get_fd(socket), FALSE, NULL));
    browser->commands = fdopen(dup(g_socket_get_fd(socket)), "w");
    browser->replies = fdopen(dup(g_socket_get_fd(socket)), "r");
    json_decref(receive(browser)); /* its greeting */
    tell(browser, "WebDriver:NewSession", json_object());
}

static void quit(Browser *browser)
{
    tell(browser, "Marionette:Quit", json_object());
    fclose(browser->commands);
}

static void load(Browser *browser, const char *url)
{
    tell(browser, "WebDriver:Navigate", json_pack("{ss}", "url", url));
}

static json_t *run(Browser *browser, const char *body)
{
    return call(browser, "WebDriver:ExecuteScript", json_pack("{ss s[]}", "script", body, "args"));
}

static void perform(Browser *browser, const char *device, json_t *actions)
{
    tell(browser, "WebDriver:PerformActions",
         json_pack("{s[{ss ss so}]}", "actions", "type", device, "id", device, "actions", actions));
}

static void drag(Browser *browser, int from_x, int to_x, int y)
{
    perform(browser, "pointer",
            json_pack("[{ss si si} {ss si} {ss si si} {ss si}]", "type", "pointerMove", "x", from_x,
                      "y", y, "type", "pointerDown", "button", 0, "type", "pointerMove", "x", to_x,
                      "y", y, "type", "pointerUp", "button", 0));
}

static void press(Browser *browser, const char *key)
{
    /* WebDriver has a private character for each key that types nothing. */
    const char *value = strcmp(key, "ArrowLeft") == 0 ? "\uE012"
                        : strcmp(key, "Home") == 0    ? "\uE011"
                                                      : key;
    perform(browser, "key",
            json_pack("[{ss ss} {ss ss}]", "type", "keyDown", "value", value, "type", "keyUp",
                      "value", value));
}

static void type(Browser *browser, const char *text)
{
    for (; *text != '\0'; text++) {
        press(browser, (char[]){*text, '\0'});
    }
}

const struct driver firefox_driver = {start, quit, load, run, drag, press, type};
