/* Keeps the last two dumps of each recent JVM, so that memory does not grow with the log. */
#include "history.h"

#include "analysis.h"

/* So many are followed whatever their size, and more while their dumps fit the budget. */
#define LEAST_OPEN_JVMS 16
#define OPEN_BYTES ((size_t)256 << 20)
#define MAX_LISTED_JVMS 50
/* Linux gives the main Java thread an id just after that of the process. */
#define MAX_ID_GAP 16
/* Between dumps of two tools that count as taken together. */
#define MAX_TIME_GAP_S 30

struct jvm {
    struct dump_pair dumps;
    struct dump *cut_off; /* later than those, but with fewer threads and no end */
    bool is_followed_by_unreadable;
};

struct history {
    GQueue jvms; /* the most recently seen last */
    DumpFindings *findings;
};

static void jvm_free(void *data)
{
    struct jvm *jvm = data;
    dump_destroy(jvm->dumps.latest);
    dump_destroy(jvm->dumps.earlier);
    dump_destroy(jvm->cut_off);
    g_free(jvm);
}

struct history *dump_history_create(void)
{
    struct history *history = g_new0(struct history, 1);
    history->findings = g_new0(DumpFindings, 1);
    history->findings->jvms = g_ptr_array_new_with_free_func(dump_diagnosis_free);
    return history;
}

void dump_history_destroy(struct history *history)
{
    g_queue_clear_full(&history->jvms, jvm_free);
    dump_findings_free(history->findings);
    g_free(history);
}

struct dump *dump_history_take_latest(struct history *history)
{
    struct jvm *jvm = g_queue_peek_tail(&history->jvms);
    return jvm != NULL ? g_steal_pointer(&jvm->dumps.latest) : NULL;
}

void dump_findings_free(DumpFindings *findings)
{
    if (findings != NULL) {
        g_ptr_array_unref(findings->jvms);
        g_free(findings);
    }
}

const struct jvm_diagnosis *dump_findings_worst(const DumpFindings *findings)
{
    return findings->jvms->pdata[0];
}

static bool differ(const char *a, const char *b)
{
    return a != NULL && b != NULL && strcmp(a, b) != 0;
}

static bool awaits_references(const struct thread *thread)
{
    return strcmp(thread->name, "Finalizer") == 0 && thread->awaited_class != NULL &&
           strstr(thread->awaited_class, "ReferenceQueue") != NULL;
}

/* Replicas have the same threads, and in containers the same process id. But in one JVM a thread
 * keeps its executor, the finalizer keeps its queue, and a deadlock does not end. */
static bool is_replica(struct dump *dump, struct dump *known)
{
    for (unsigned i = 0; i < dump->threads->len; i++) {
        const struct thread *thread = dump->threads->pdata[i];
        const struct thread *twin = g_hash_table_lookup(known->threads_by_key, thread->key);
        if (twin != NULL && (differ(thread->container, twin->container) ||
                             (awaits_references(thread) && awaits_references(twin) &&
                              differ(thread->awaited, twin->awaited)))) {
            return true;
        }
    }
    if (dump->format != FORMAT_MXBEAN) {
        return false;
    }
    dump_analyse(dump);
    dump_analyse(known);
    return known->cycles->len > 0 && dump->cycles->len == 0;
}

/* jstack prints no process id, but the addresses of its threads are as good. */
static bool is_same_jvm(struct dump *a, struct dump *b)
{
    if (a->format != b->format || g_strcmp0(a->process_id, b->process_id) != 0 ||
        (a->format != FORMAT_JSTACK && is_replica(a, b))) {
        return false;
    }
    unsigned wanted = MIN(3, MIN(a->threads->len, b->threads->len));
    unsigned shared = 0;
    for (unsigned i = 0; i < a->threads->len && shared < wanted; i++) {
        const struct thread *thread = a->threads->pdata[i];
        const struct thread *twin = g_hash_table_lookup(b->threads_by_key, thread->key);
        shared += twin != NULL && strcmp(twin->name, thread->name) == 0;
    }
    return shared == wanted;
}

/* Positive if `b` is later, and also if the dumps carry no time: then the input's order holds. */
static double order(const struct dump *a, const struct dump *b)
{
    double interval_s = 0;
    return dump_interval(a, b, &interval_s) ? interval_s : 1;
}

static void replace(struct dump **slot, struct dump *dump)
{
    dump_destroy(*slot);
    *slot = dump;
}

static void jvm_add(struct jvm *jvm, struct dump *dump)
{
    jvm->is_followed_by_unreadable = false;
    double after_latest = order(jvm->dumps.latest, dump);
    if (!dump->is_complete && jvm->dumps.latest->is_complete &&
        dump->threads->len < jvm->dumps.latest->threads->len) {
        replace(&jvm->cut_off, dump);
    } else if (after_latest > 0) {
        replace(&jvm->cut_off, NULL);
        replace(&jvm->dumps.earlier, jvm->dumps.latest);
        jvm->dumps.latest = dump;
    } else if (after_latest == 0) {
        replace(&jvm->dumps.latest, dump);
    } else if (jvm->dumps.earlier == NULL || order(jvm->dumps.earlier, dump) > 0) {
        replace(&jvm->dumps.earlier, dump);
    } else {
        dump_destroy(dump);
    }
}

static bool is_taken_with(const struct dump_pair *pair, double time_s)
{
    const struct dump *first = pair->earlier != NULL ? pair->earlier : pair->latest;
    return first->taken_s > 0 && time_s >= first->taken_s - MAX_TIME_GAP_S &&
           time_s <= pair->latest->taken_s + MAX_TIME_GAP_S;
}

/* Whether the two tools looked at one process at about the same time. */
static bool is_beside(const struct dump_pair *jstack, const struct dump *to_file)
{
    if (to_file->process_id == NULL || to_file->taken_s == 0) {
        return false;
    }
    uint64_t process = g_ascii_strtoull(to_file->process_id, NULL, 10);
    uint64_t thread = jstack->latest->first_native_id;
    /* jstack's time has no zone. A container's is usually UTC, and a workstation's is ours. */
    g_autoptr(GDateTime) local = g_date_time_new_from_unix_local((gint64)to_file->taken_s);
    double offset_s =
        local != NULL ? (double)g_date_time_get_utc_offset(local) / G_TIME_SPAN_SECOND : 0;
    return thread > process && thread - process <= MAX_ID_GAP &&
           (is_taken_with(jstack, to_file->taken_s) ||
            is_taken_with(jstack, to_file->taken_s + offset_s));
}

static bool is_witness(const struct dump_pair *jstack, const struct dump *to_file)
{
    return jstack->earlier != NULL && is_beside(jstack, to_file);
}

/* Thread.dump_to_file has no CPU times, so it borrows the progress that jstack saw. */
static const struct dump_pair *find_witness(const struct history *history, const struct dump *dump)
{
    for (GList *link = history->jvms.tail; link != NULL; link = link->prev) {
        const struct jvm *jvm = link->data;
        if (is_witness(&jvm->dumps, dump)) {
            return &jvm->dumps;
        }
    }
    return NULL;
}

/* Part of a dump can show a lock cycle, but not that every worker waits. */
static struct jvm_diagnosis *diagnose_jvm(const struct history *history, const struct jvm *jvm)
{
    if (jvm->cut_off != NULL) {
        struct jvm_diagnosis *partial =
            dump_diagnosis_create(&(struct dump_pair){.latest = jvm->cut_off}, NULL);
        if (partial->cycles->len > 0) {
            return partial;
        }
        dump_diagnosis_free(partial);
    }
    struct jvm_diagnosis *diagnosis =
        dump_diagnosis_create(&jvm->dumps, find_witness(history, jvm->dumps.latest));
    diagnosis->skipped_cut_off = jvm->cut_off != NULL;
    return diagnosis;
}

static bool has_busy_virtual_thread(const struct dump *dump)
{
    for (unsigned i = 0; i < dump->threads->len; i++) {
        const struct thread *thread = dump->threads->pdata[i];
        if (thread->is_virtual &&
            (thread->activity == JVM_RUNNING || thread->activity == JVM_ON_LOCK)) {
            return true;
        }
    }
    return false;
}

/* Thread.dump_to_file shows the virtual threads that jstack omits, and jstack shows the locks of
 * platform threads. Each dump's own verdict is listed too. */
static void fill_gaps(const struct history *history, const struct jvm *jvm,
                      struct jvm_diagnosis *diagnosis)
{
    for (GList *link = history->jvms.head; link != NULL; link = link->next) {
        const struct jvm *other = link->data;
        if (is_beside(&jvm->dumps, other->dumps.latest)) {
            diagnosis->omits_virtual_threads = false;
        }
        if (is_beside(&other->dumps, jvm->dumps.latest) &&
            !has_busy_virtual_thread(jvm->dumps.latest)) {
            diagnosis->may_hide_blocked = false;
            diagnosis->lacks_holders = false;
        }
    }
}

static void add_finding(struct history *history, const struct jvm *jvm)
{
    struct jvm_diagnosis *diagnosis = diagnose_jvm(history, jvm);
    diagnosis->skipped_unreadable = jvm->is_followed_by_unreadable;
    fill_gaps(history, jvm, diagnosis);
    doubts_settle(diagnosis);
    DumpFindings *findings = history->findings;
    findings->jvms_seen++;
    findings->last_threads = diagnosis->threads;
    unsigned rank = 0;
    for (; rank < findings->jvms->len; rank++) {
        const struct jvm_diagnosis *other = findings->jvms->pdata[rank];
        if (other->verdict <= diagnosis->verdict) {
            break;
        }
    }
    g_ptr_array_insert(findings->jvms, (int)rank, diagnosis);
    g_ptr_array_set_size(findings->jvms, (int)MIN(findings->jvms->len, MAX_LISTED_JVMS));
}

bool dump_history_has_room(unsigned jvms, size_t bytes)
{
    return jvms < LEAST_OPEN_JVMS || (jvms < MAX_OPEN_JVMS && bytes < OPEN_BYTES);
}

static size_t open_bytes(const struct history *history)
{
    size_t bytes = 0;
    for (GList *link = history->jvms.head; link != NULL; link = link->next) {
        const struct jvm *jvm = link->data;
        const struct dump *kept[] = {jvm->dumps.latest, jvm->dumps.earlier, jvm->cut_off};
        for (size_t i = 0; i < G_N_ELEMENTS(kept); i++) {
            bytes += kept[i] != NULL ? kept[i]->bytes : 0;
        }
    }
    return bytes;
}

void dump_history_add(struct history *history, struct dump *dump)
{
    history->findings->dumps++;
    for (GList *link = history->jvms.tail; link != NULL; link = link->prev) {
        struct jvm *jvm = link->data;
        if (is_same_jvm(dump, jvm->dumps.latest)) {
            jvm_add(jvm, dump);
            g_queue_unlink(&history->jvms, link);
            g_queue_push_tail_link(&history->jvms, link);
            return;
        }
    }
    while (!dump_history_has_room(history->jvms.length, open_bytes(history))) {
        add_finding(history, history->jvms.head->data);
        jvm_free(g_queue_pop_head(&history->jvms));
    }
    struct jvm *jvm = g_new0(struct jvm, 1);
    jvm->dumps.latest = dump;
    g_queue_push_tail(&history->jvms, jvm);
}

void dump_history_note_unreadable(struct history *history)
{
    if (history->jvms.tail != NULL) {
        ((struct jvm *)history->jvms.tail->data)->is_followed_by_unreadable = true;
    }
}

DumpFindings *dump_history_finish(struct history *history)
{
    for (GList *link = history->jvms.head; link != NULL; link = link->next) {
        add_finding(history, link->data);
    }
    return g_steal_pointer(&history->findings);
}
