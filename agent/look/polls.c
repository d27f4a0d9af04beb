/* Finds the loop in which a thread polls, such as `while (!ready) Thread.sleep(10)`. Its stack
 * alone looks like that of a thread at work, so this reads the code. None of the code leaves the
 * JVM. */
#include "bytecode/keep_alive.h"
#include "bytecode/loops.h"
#include "methods.h"

#include <string.h>

/* A loop further out than this is around the work, and not around the pause. */
#define PROGRAM_FRAMES 3

/* The JDK's own waits are loops too, and are known by name. */
static jclass program_class(struct session *session, jmethodID method)
{
    jclass klass = NULL;
    jobject loader = NULL;
    if ((*session->jvmti)->GetMethodDeclaringClass(session->jvmti, method, &klass) != 0) {
        return NULL;
    }
    (*session->jvmti)->GetClassLoader(session->jvmti, klass, &loader);
    if (loader == NULL) {
        (*session->jni)->DeleteLocalRef(session->jni, klass);
        return NULL;
    }
    (*session->jni)->DeleteLocalRef(session->jni, loader);
    return klass;
}

/* `pauser` comes in as the name of the method that this frame calls, if that one only pauses, and
 * goes out as this method's name on the same terms. */
static struct loop_reading read_frame(struct session *session, jclass klass, jvmtiFrameInfo frame,
                                      char **pauser, bool *keeps_alive)
{
    struct method method;
    const bool is_read = method_read(session, klass, frame.method, &method);
    char *name = NULL;
    (*session->jvmti)->GetMethodName(session->jvmti, frame.method, &name, NULL, NULL);
    struct pausers pausers = {0};
    if (*pauser != NULL) {
        pausers.names[pausers.count++] = (struct text){*pauser, strlen(*pauser)};
    }
    const int known = pausers.count;
    struct loop_reading loop = {0};
    if (is_read && name != NULL) {
        const size_t offset = (size_t)frame.location;
        loop = loops_read_at(&pausers, &method.constants, method.attribute, offset);
        pausers_consider(&pausers, &method.constants, (struct text){name, strlen(name)},
                         method.attribute);
        *keeps_alive |= keeps_alive_at(&method.body, offset);
    }
    method_free(&method);
    session_deallocate(session, *pauser);
    *pauser = pausers.count > known ? name : NULL;
    if (*pauser == NULL) {
        session_deallocate(session, name);
    }
    return loop;
}

static char letter_of(struct loop_reading loop)
{
    const bool only_reads = (loop.marks & LOOP_READS) != 0;
    if (!only_reads && (loop.marks & LOOP_ASKS) == 0) {
        return '\0';
    }
    if (only_reads && loop.tries_lock) {
        return 'l';
    }
    if (loop.asks_future) {
        return 'f';
    }
    return (char)(only_reads ? 'm' : 'c');
}

struct poll polls_find(struct session *session, const jvmtiFrameInfo *frames, jint depth)
{
    struct poll poll = {0};
    char *pauser = NULL;
    for (jint k = 0, read = 0; k < depth && read < PROGRAM_FRAMES && poll.letter == '\0'; k++) {
        jclass klass = program_class(session, frames[k].method);
        if (klass != NULL) {
            const struct loop_reading loop =
                read_frame(session, klass, frames[k], &pauser, &poll.keeps_alive);
            poll = (struct poll){letter_of(loop), k, poll.is_in_loop || loop.is_loop,
                                 poll.keeps_alive};
            (*session->jni)->DeleteLocalRef(session->jni, klass);
            read++;
        }
    }
    session_deallocate(session, pauser);
    return poll;
}
