/* Sends requests to the agent, and collects its answers. */
#include "session.h"

#include "attach.h"
#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define GREETING "lifeguard 2\n"
/* Several times what the agent's own limits allow. */
#define MAX_ANSWER_BYTES (512 << 20)
#define FIRST_REACH 2048
#define REACH_FACTOR 16
#define MAX_REACH (1 << 19)

struct live_jvm {
    struct process process;
    int fd;
    int reach; /* into each queue */
};

static bool lost(const LiveJvm *jvm, bool is_late, GError **error)
{
    if (is_late) {
        return error_set(error,
                         "JVM %d has not answered for %d s; it is stopped, or in a long pause",
                         jvm->process.pid, ATTACH_ANSWER_SECONDS);
    }
    return error_set(error, "JVM %d has ended, or has closed the connection", jvm->process.pid);
}

static bool send_text(const LiveJvm *jvm, const GString *text, GError **error)
{
    for (size_t sent = 0; sent < text->len;) {
        ssize_t more =
            TEMP_FAILURE_RETRY(send(jvm->fd, text->str + sent, text->len - sent, MSG_NOSIGNAL));
        if (more < 0) {
            return lost(jvm, errno == EAGAIN, error);
        }
        sent += (size_t)more;
    }
    return true;
}

static bool ends_with_line(const GString *text, const char *start)
{
    if (text->len == 0 || text->str[text->len - 1] != '\n') {
        return false;
    }
    const char *newline = memrchr(text->str, '\n', text->len - 1);
    return g_str_has_prefix(newline != NULL ? newline + 1 : text->str, start);
}

/* Reads until a line that begins with `last`. */
static GString *receive(const LiveJvm *jvm, const char *last, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char block[1 << 16];
    while (!ends_with_line(text, last)) {
        ssize_t length = TEMP_FAILURE_RETRY(read(jvm->fd, block, sizeof block));
        if (length <= 0 || text->len > MAX_ANSWER_BYTES) {
            lost(jvm, length < 0 && errno == EAGAIN, error);
            /* The rest of this answer must not pass for the next. */
            shutdown(jvm->fd, SHUT_RDWR);
            return NULL;
        }
        g_string_append_len(text, block, length);
    }
    return g_steal_pointer(&text);
}

static bool greet(const LiveJvm *jvm, GError **error)
{
    g_autoptr(GString) text = receive(jvm, "", error);
    if (text == NULL) {
        return false;
    }
    if (!g_str_equal(text->str, GREETING)) {
        return error_set(error, "the agent in JVM %d cannot serve this command, and says \"%s\"",
                         jvm->process.pid, g_strchomp(text->str));
    }
    g_string_truncate(text, 0);
    for (size_t i = 0; i < live_rule_count; i++) {
        g_string_append_printf(text, "rule %s %s \n", live_rules[i].class_name,
                               live_rules[i].fields);
    }
    return send_text(jvm, text, error);
}

LiveJvm *live_jvm_open(int pid, GError **error)
{
    g_autoptr(LiveJvm) jvm = g_new(LiveJvm, 1);
    jvm->reach = FIRST_REACH;
    jvm->fd = process_open(&jvm->process, pid, error) ? attach_agent(&jvm->process, error) : -1;
    return jvm->fd >= 0 && greet(jvm, error) ? g_steal_pointer(&jvm) : NULL;
}

void live_jvm_close(LiveJvm *jvm)
{
    if (jvm != NULL) {
        if (jvm->fd >= 0) {
            close(jvm->fd);
        }
        process_close(&jvm->process);
        g_free(jvm);
    }
}

const struct process *session_process(const LiveJvm *jvm)
{
    return &jvm->process;
}

/* A pool whose threads have all retired, and what only a stack leads to, would be lost otherwise.
 */
static void add_known_objects(GString *request, const Look *earlier, bool is_deep)
{
    for (unsigned i = 0; i < earlier->objects->len; i++) {
        const struct object *object = earlier->objects->pdata[i];
        if (object->kind >= OBJECT_WORKER && object->kind <= OBJECT_FORK_JOIN_POOL) {
            g_string_append_printf(request, " %" PRId64, object->id);
        }
    }
    for (unsigned i = 0; is_deep && i < earlier->threads->len; i++) {
        const GArray *locals = ((struct look_thread *)earlier->threads->pdata[i])->locals;
        for (unsigned k = 0; locals != NULL && k < locals->len; k++) {
            int64_t id = g_array_index(locals, struct local, k).id;
            if (look_object(earlier, id) != NULL) {
                g_string_append_printf(request, " %" PRId64, id);
            }
        }
    }
}

Look *session_look(LiveJvm *jvm, unsigned extras, const Look *earlier, GError **error)
{
    g_autoptr(GString) request = g_string_new(NULL);
    g_string_printf(request, "look -%s%s%s %d", extras & LOOK_DEEP ? "d" : "",
                    extras & LOOK_STACKS ? "s" : "", extras & LOOK_LOCALS ? "l" : "", jvm->reach);
    if (earlier != NULL) {
        add_known_objects(request, earlier, extras & LOOK_DEEP);
    }
    g_string_append_c(request, '\n');
    g_autoptr(GString) answer = send_text(jvm, request, error) ? receive(jvm, ". ", error) : NULL;
    if (answer == NULL) {
        return NULL;
    }
    Look *look = look_parse(answer->str);
    look->is_deep = extras & LOOK_DEEP;
    /* A shallow look proves nothing, and saves the second reading of each thread's time. */
    for (unsigned i = 0; !look->is_deep && i < look->threads->len; i++) {
        struct look_thread *thread = look->threads->pdata[i];
        thread->cpu_after_ns = thread->cpu_before_ns;
    }
    if (earlier != NULL) {
        look_follow(look, earlier);
    }
    return look;
}

bool session_reach_further(LiveJvm *jvm)
{
    const int before = jvm->reach;
    jvm->reach = MIN(before * REACH_FACTOR, MAX_REACH);
    return jvm->reach > before;
}

static GString *search_request(const GPtrArray *waiters)
{
    GString *request = g_string_new("search");
    g_autoptr(GHashTable) blockers = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) tail = g_string_new(" 0");
    for (unsigned i = 0; i < waiters->len; i++) {
        const struct look_thread *waiter = waiters->pdata[i];
        struct object *blocker = object_get(waiter->object, "parkBlocker");
        g_string_append_printf(request, " %" PRId64, waiter->id);
        if (g_hash_table_add(blockers, blocker)) {
            g_string_append_printf(tail, " %" PRId64, blocker->id);
        }
    }
    g_string_append_printf(request, "%s\n", tail->str);
    return request;
}

GHashTable *session_search(LiveJvm *jvm, const GPtrArray *waiters, bool *is_whole)
{
    GHashTable *reachable = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) request = search_request(waiters);
    g_autoptr(GString) answer = send_text(jvm, request, NULL) ? receive(jvm, ". ", NULL) : NULL;
    *is_whole = answer != NULL && g_str_has_suffix(answer->str, " 0\n");
    for (char *rest = answer != NULL ? answer->str : ""; *rest == 'H'; rest += *rest == '\n') {
        g_hash_table_add(reachable, GSIZE_TO_POINTER(g_ascii_strtoull(rest + 1, &rest, 10)));
    }
    return reachable;
}

bool live_jvm_has_ended(const LiveJvm *jvm)
{
    return process_has_ended(&jvm->process);
}
