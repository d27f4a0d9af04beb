/* Describes threads' stacks, and the objects on them. These are the only steps that pause the JVM.
 */
#include "session.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_FRAMES 1024
#define FRAME_SLOTS (1 << 16)
#define MAX_LOCALS (1 << 18)
#define MAX_LOCAL_OBJECTS 50000

struct frame_slot {
    jmethodID method;
    jlocation location;
};

struct local {
    int64_t thread;
    int64_t object;
    struct frame_slot frame;
};

struct locals {
    struct session *session;
    struct local *found;
    size_t count;
    jlong *tags; /* of the objects that this look had not met */
    size_t tag_count;
};

static int line_at(struct session *session, struct frame_slot frame)
{
    jint count = 0;
    jvmtiLineNumberEntry *table = NULL;
    (*session->jvmti)->GetLineNumberTable(session->jvmti, frame.method, &count, &table);
    jvmtiLineNumberEntry best = {.start_location = -1};
    for (jint i = 0; i < count; i++) {
        if (table[i].start_location <= frame.location &&
            table[i].start_location > best.start_location) {
            best = table[i];
        }
    }
    session_deallocate(session, table);
    return best.line_number;
}

static void describe_frame(struct session *session, size_t number, struct frame_slot frame)
{
    jvmtiEnv *jvmti = session->jvmti;
    jclass klass = NULL;
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, frame.method, &klass) != JVMTI_ERROR_NONE) {
        return;
    }
    char *owner = class_name(session, klass);
    char *method = NULL;
    char *file = NULL;
    (*jvmti)->GetMethodName(jvmti, frame.method, &method, NULL, NULL);
    (*jvmti)->GetSourceFileName(jvmti, klass, &file);
    fprintf(session->out, "M %zu ", number);
    session_write_text(session, owner != NULL ? owner : "?");
    fputc('.', session->out);
    session_write_text(session, method != NULL ? method : "?");
    fputc('(', session->out);
    session_write_text(session, file != NULL ? file : "Unknown Source");
    int line = line_at(session, frame);
    if (line > 0) {
        fprintf(session->out, ":%d", line);
    }
    fputs(")\n", session->out);
    free(owner);
    session_deallocate(session, method);
    session_deallocate(session, file);
    (*session->jni)->DeleteLocalRef(session->jni, klass);
}

/* A frame's number is its place in a hash table. Each is described when it is first seen. */
static size_t frame_number(struct session *session, struct frame_slot frame)
{
    if (session->frames == NULL) {
        session->frames = calloc(FRAME_SLOTS, sizeof frame);
    }
    if (session->frames == NULL || session->frame_count > FRAME_SLOTS / 2) {
        session->is_partial = true;
        return 0;
    }
    size_t at = ((uintptr_t)frame.method / 8 * 31 + (size_t)frame.location) % FRAME_SLOTS;
    for (; session->frames[at].method != NULL; at = (at + 1) % FRAME_SLOTS) {
        if (session->frames[at].method == frame.method &&
            session->frames[at].location == frame.location) {
            return at + 1;
        }
    }
    session->frames[at] = frame;
    session->frame_count++;
    describe_frame(session, at + 1, frame);
    return at + 1;
}

/* A pool's threads come in a row and often have the same stack, whose code is then read once. */
struct known_stack {
    uint64_t hash;
    struct poll poll;
};

static void describe_loop(struct session *session, const jvmtiFrameInfo *frames, jint depth,
                          jint state, struct known_stack *last)
{
    uint64_t hash = (uint64_t)depth;
    for (jint k = 0; k < depth; k++) {
        hash = (hash * 1000003 + (uintptr_t)frames[k].method) * 31 + (uint64_t)frames[k].location;
    }
    if (hash != last->hash) {
        *last = (struct known_stack){hash, polls_find(session, frames, depth)};
    }
    if (last->poll.is_in_loop) {
        fputs("I\n", session->out);
    }
    if (last->poll.keeps_alive) {
        fputs("A\n", session->out);
    }
    bool wakes = (state & JVMTI_THREAD_STATE_WAITING_INDEFINITELY) == 0;
    if (wakes && last->poll.letter != '\0' && last->poll.depth < depth) {
        const jvmtiFrameInfo frame = frames[last->poll.depth];
        size_t number = frame_number(session, (struct frame_slot){frame.method, frame.location});
        fprintf(session->out, "P %zu %c\n", number, last->poll.letter);
    }
}

/* One thread at a time, which from JDK 17 stops only that thread. GetThreadListStackTraces would be
 * quicker on JDK 11, but it crashes JDK 25 if a thread of the list has just ended. */
void stacks_describe(struct session *session, const jthread *threads, jint count)
{
    jvmtiEnv *jvmti = session->jvmti;
    jvmtiFrameInfo frames[MAX_FRAMES];
    struct known_stack last = {0};
    for (jint i = 0; i < count; i++) {
        jint depth = 0;
        jint state = 0;
        if ((*jvmti)->GetStackTrace(jvmti, threads[i], 0, MAX_FRAMES, frames, &depth) != 0 ||
            (*jvmti)->GetThreadState(jvmti, threads[i], &state) != 0) {
            continue; /* it has ended */
        }
        fprintf(session->out, "K %" PRId64 " %d\n",
                object_meet(session, threads[i], (struct path){0}, false), (int)state);
        for (jint k = 0; k < depth; k++) {
            size_t number =
                frame_number(session, (struct frame_slot){frames[k].method, frames[k].location});
            fprintf(session->out, "F %zu\n", number);
        }
        if (session->is_deep && (state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) == 0) {
            describe_loop(session, frames, depth, state, &last);
        }
    }
}

/* Runs in the pause, where no call into the JVM is allowed. It follows nothing. */
static jint JNICALL note_local(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                               jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                               jlong *referrer_tag, jint length, void *context)
{
    (void)class_tag;
    (void)referrer_class_tag;
    (void)size;
    (void)referrer_tag;
    struct locals *locals = context;
    struct session *session = locals->session;
    if (kind != JVMTI_HEAP_REFERENCE_STACK_LOCAL || *tag < 0 || length >= 0) {
        return 0;
    }
    if (locals->count == MAX_LOCALS || locals->tag_count == MAX_LOCAL_OBJECTS ||
        !session_grow(session, (void **)&locals->found, locals->count, sizeof *locals->found) ||
        !session_grow(session, (void **)&locals->tags, locals->tag_count, sizeof *locals->tags)) {
        session->is_partial = true;
        return JVMTI_VISIT_ABORT;
    }
    /* The mark stands where a look's number would, so that each object is listed once. */
    const int64_t listed = session->look + LOOK_NUMBERS;
    if (*tag >> ID_BITS != session->look && *tag >> ID_BITS != listed) {
        *tag = (listed << ID_BITS) | (*tag != 0 ? *tag & ID_MASK : ++session->last_id);
        locals->tags[locals->tag_count++] = *tag;
    }
    const jvmtiHeapReferenceInfoStackLocal *place = &info->stack_local;
    locals->found[locals->count++] = (struct local){
        place->thread_tag & ID_MASK, *tag & ID_MASK, {place->method, place->location}};
    return 0;
}

void stacks_describe_locals(struct session *session)
{
    struct locals locals = {.session = session};
    const jvmtiHeapCallbacks callbacks = {.heap_reference_callback = note_local};
    if ((*session->jvmti)->FollowReferences(session->jvmti, 0, NULL, NULL, &callbacks, &locals) !=
        JVMTI_ERROR_NONE) {
        session->is_partial = true;
    }
    objects_meet_tagged(session, locals.tags, locals.tag_count);
    for (size_t i = 0; i < locals.count; i++) {
        const struct local *local = &locals.found[i];
        size_t frame = frame_number(session, local->frame);
        fprintf(session->out, "L %" PRId64 " %" PRId64 " %zu\n", local->thread, local->object,
                frame);
    }
    free(locals.found);
    free(locals.tags);
}
