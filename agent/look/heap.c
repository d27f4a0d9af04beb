/* Searches the heap for a way to what some threads are parked on, other than through those threads.
 * The JVM stands still meanwhile, so the search ends at a limit, or as soon as all is found. */
#include "session.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_REFERENCES 5000000

struct ids {
    int64_t *sorted;
    size_t count;
};

struct search {
    struct ids threads;
    struct ids blockers;
    bool *is_found; /* by place in `blockers` */
    size_t found;
    int64_t references;
};

static int by_value(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static const int64_t *find(struct ids ids, jlong tag)
{
    const int64_t id = tag & ID_MASK;
    return tag > 0 ? bsearch(&id, ids.sorted, ids.count, sizeof id, by_value) : NULL;
}

/* Runs in the pause, where no call into the JVM is allowed. */
static jint JNICALL follow(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                           jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                           jlong *referrer_tag, jint length, void *context)
{
    (void)class_tag;
    (void)referrer_class_tag;
    (void)size;
    (void)referrer_tag;
    (void)length;
    struct search *search = context;
    jlong stack_of = kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL ? info->stack_local.thread_tag
                     : kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL ? info->jni_local.thread_tag
                                                              : 0;
    if (find(search->threads, stack_of) != NULL || find(search->threads, *tag) != NULL) {
        return 0;
    }
    const int64_t *blocker = find(search->blockers, *tag);
    if (blocker != NULL && !search->is_found[blocker - search->blockers.sorted]) {
        search->is_found[blocker - search->blockers.sorted] = true;
        search->found++;
    }
    bool is_over = search->found == search->blockers.count || ++search->references > MAX_REFERENCES;
    return is_over ? JVMTI_VISIT_ABORT : JVMTI_VISIT_OBJECTS;
}

/* Reads up to the first word that is no id. */
static struct ids read_ids(struct session *session, char **text)
{
    struct ids ids = {0};
    for (int64_t id; (id = strtoll(*text, text, 10)) > 0;) {
        if (session_grow(session, (void **)&ids.sorted, ids.count, sizeof id)) {
            ids.sorted[ids.count++] = id;
        }
    }
    if (ids.count > 0) {
        qsort(ids.sorted, ids.count, sizeof *ids.sorted, by_value);
    }
    return ids;
}

void heap_search(struct session *session, char *request)
{
    struct search search = {.threads = read_ids(session, &request)};
    search.blockers = read_ids(session, &request);
    search.is_found = calloc(search.blockers.count + 1, sizeof *search.is_found);
    const jvmtiHeapCallbacks callbacks = {.heap_reference_callback = follow};
    jvmtiEnv *jvmti = session->jvmti;
    if (search.is_found == NULL || search.threads.count == 0 || search.blockers.count == 0 ||
        (*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, &search) != JVMTI_ERROR_NONE ||
        search.references > MAX_REFERENCES) {
        session->is_partial = true;
    }
    for (size_t i = 0; search.is_found != NULL && i < search.blockers.count; i++) {
        if (search.is_found[i]) {
            fprintf(session->out, "H %" PRId64 "\n", search.blockers.sorted[i]);
        }
    }
    free(search.is_found);
    free(search.threads.sorted);
    free(search.blockers.sorted);
}
