/* Reads requests, and answers each with a look at the JVM's threads. */
#include "session.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define PROTOCOL 2
/* A reader that has stopped must not keep the program's objects alive. */
#define SEND_SECONDS 10
/* The most local references that HotSpot lets one frame reserve. It allocates them as needed. */
#define LOCAL_REFERENCES 65000

bool session_grow(struct session *session, void **items, size_t count, size_t item_bytes)
{
    bool is_full = (count & (count - 1)) == 0;
    void *grown = is_full ? reallocarray(*items, count > 0 ? 2 * count : 1, item_bytes) : *items;
    if (grown == NULL) {
        session->is_partial = true;
        return false;
    }
    *items = grown;
    return true;
}

void session_write_text(struct session *session, const char *text)
{
    for (; *text != '\0'; text++) {
        fputc((unsigned char)*text < ' ' ? ' ' : *text, session->out);
    }
}

/* Takes "CLASS FIELD FIELD ". */
static void add_rule(struct session *session, const char *text)
{
    int name_length = (int)strcspn(text, " ");
    char *copy = NULL;
    if (session->rule_count < MAX_RULES &&
        asprintf(&copy, "%.*s%c%s", name_length, text, '\0', text + name_length) >= 0) {
        session->rules[session->rule_count++] = (struct rule){copy, copy + name_length + 1};
    }
}

static int64_t cpu_time(struct session *session, jthread thread)
{
    jlong cpu_ns = 0;
    jvmtiError error = (*session->jvmti)->GetThreadCpuTime(session->jvmti, thread, &cpu_ns);
    return error == JVMTI_ERROR_NONE ? cpu_ns : -1;
}

/* Written before the objects as 'T' and, in a deep look, after them as 'U', so that a thread which
 * ran in between gives itself away. */
static void describe_threads(struct session *session, char letter, const jthread *threads,
                             jint count)
{
    for (jint i = 0; i < count; i++) {
        jint state = 0;
        int64_t cpu_ns = cpu_time(session, threads[i]);
        (*session->jvmti)->GetThreadState(session->jvmti, threads[i], &state);
        fprintf(session->out, "%c %" PRId64 " %d %" PRId64 "\n", letter,
                object_meet(session, threads[i], (struct path){0}, false), (int)state, cpu_ns);
    }
}

/* `ids` are of objects that the look before met. */
static void meet_again(struct session *session, const char *ids, int64_t look_before)
{
    jlong *tags = NULL;
    size_t count = 0;
    char *end = NULL;
    for (int64_t id; (id = strtoll(ids, &end, 10)) > 0; ids = end) {
        if (session_grow(session, (void **)&tags, count, sizeof *tags)) {
            tags[count++] = (look_before << ID_BITS) | (id & ID_MASK);
        }
    }
    objects_meet_tagged(session, tags, count);
    free(tags);
}

static jint leave_out_own_thread(struct session *session, jthread *threads, jint count)
{
    jthread own = NULL;
    (*session->jvmti)->GetCurrentThread(session->jvmti, &own);
    for (jint i = 0; i < count; i++) {
        if ((*session->jni)->IsSameObject(session->jni, threads[i], own)) {
            memmove(&threads[i], &threads[i + 1], (size_t)(count - i - 1) * sizeof(jthread));
            return count - 1;
        }
    }
    return count;
}

/* Takes "LETTERS REACH ID ID". False once the JVM is ending. */
static bool look(struct session *session, const char *request)
{
    jthread *threads = NULL;
    jint count = 0;
    if ((*session->jvmti)->GetAllThreads(session->jvmti, &count, &threads) != JVMTI_ERROR_NONE) {
        return false;
    }
    count = leave_out_own_thread(session, threads, count);
    const int64_t look_before = session->look;
    session->look = session->look % LOOK_NUMBERS + 1;
    session->is_deep = strchr(request, 'd') != NULL;
    char *ids = NULL;
    session->reach = (int)strtol(request + strcspn(request, " "), &ids, 10);

    describe_threads(session, 'T', threads, count);
    meet_again(session, ids, look_before);
    if (strchr(request, 's') != NULL) {
        stacks_describe(session, threads, count);
    }
    if (strchr(request, 'l') != NULL) {
        stacks_describe_locals(session);
    }
    objects_describe(session);
    if (session->is_deep) {
        describe_threads(session, 'U', threads, count);
    }
    session_deallocate(session, threads);
    free(session->frames);
    session->frames = NULL;
    session->frame_count = 0;
    return true;
}

static bool end_answer(struct session *session)
{
    jlong now_ns = 0;
    (*session->jvmti)->GetTime(session->jvmti, &now_ns);
    fprintf(session->out, ". %" PRId64 " %d\n", (int64_t)now_ns, session->is_partial);
    session->is_partial = false;
    return fflush(session->out) == 0 && !ferror(session->out);
}

static bool answer(struct session *session, char *request)
{
    JNIEnv *jni = session->jni;
    request[strcspn(request, "\n")] = '\0';
    if (strncmp(request, "rule ", strlen("rule ")) == 0) {
        add_rule(session, request + strlen("rule "));
        return true;
    }
    if (strncmp(request, "search ", strlen("search ")) == 0) {
        heap_search(session, request + strlen("search "));
        return end_answer(session);
    }
    if (strncmp(request, "look ", strlen("look ")) != 0 ||
        (*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK) {
        return false;
    }
    bool is_alive = look(session, request + strlen("look "));
    (*jni)->PopLocalFrame(jni, NULL);
    return is_alive && end_answer(session);
}

static void answer_all(struct session *session, FILE *in)
{
    fprintf(session->out, "lifeguard %d\n", PROTOCOL);
    fflush(session->out);
    char *request = NULL;
    size_t capacity = 0;
    while (getline(&request, &capacity, in) > 0 && answer(session, request)) {
    }
    free(request);
    classes_free(session);
    for (int i = 0; i < session->rule_count; i++) {
        free(session->rules[i].class_name);
    }
}

/* Each session has tags of its own, which end with its environment. */
static void serve_in_jvm(JavaVM *vm, FILE *in, FILE *out)
{
    static const jvmtiCapabilities capabilities = {
        .can_tag_objects = 1,
        .can_get_bytecodes = 1,
        .can_get_constant_pool = 1,
        .can_get_line_numbers = 1,
        .can_get_source_file_name = 1,
        .can_get_thread_cpu_time = 1,
    };
    struct session session = {.out = out};
    JavaVMAttachArgs thread = {.version = JNI_VERSION_1_8, .name = "lifeguard"};
    if ((*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&session.jni, &thread) != JNI_OK) {
        fputs("it has no memory for another thread\n", out);
        return;
    }
    if ((*vm)->GetEnv(vm, (void **)&session.jvmti, JVMTI_VERSION_1_2) == JNI_OK) {
        if ((*session.jvmti)->AddCapabilities(session.jvmti, &capabilities) == JVMTI_ERROR_NONE) {
            answer_all(&session, in);
        } else {
            fputs("it does not let an agent tag objects\n", out);
        }
        (*session.jvmti)->DisposeEnvironment(session.jvmti);
    }
    (*vm)->DetachCurrentThread(vm);
}

/* Unlike write, this raises no SIGPIPE. After one failure the rest fail at once. */
static ssize_t send_all(void *cookie, const char *bytes, size_t length)
{
    const int fd = *(int *)cookie;
    for (size_t sent = 0; sent < length;) {
        ssize_t more = send(fd, bytes + sent, length - sent, MSG_NOSIGNAL);
        if (more < 0 && errno != EINTR) {
            shutdown(fd, SHUT_RDWR);
            return 0;
        }
        sent += more > 0 ? (size_t)more : 0;
    }
    return (ssize_t)length;
}

void session_serve(JavaVM *vm, int socket_fd)
{
    const struct timeval limit = {.tv_sec = SEND_SECONDS};
    setsockopt(socket_fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    FILE *in = fdopen(socket_fd, "r");
    if (in == NULL) {
        close(socket_fd);
        return;
    }
    FILE *out = fopencookie(&socket_fd, "w", (cookie_io_functions_t){.write = send_all});
    if (out != NULL) {
        serve_in_jvm(vm, in, out);
        fclose(out);
    }
    fclose(in);
}
