/* Reads the JVM's own deadlock report, a chain of entries such as
 *
 *     "a":
 *       waiting for ownable synchronizer 0x1, (a java.util.concurrent.locks.ReentrantLock$Sync),
 *       which is held by "b"
 */
#include "jvm_report.h"

#include "text_line.h"

#define MAX_ENTRIES 1000

struct entry {
    const char *name;
    const char *object;
    bool is_monitor;
    const char *holder_name;
    struct thread *thread;
};

static struct entry *entry_at(const struct jvm_report *report, unsigned index)
{
    return &g_array_index(report->entries, struct entry, index);
}

/* Names repeat, so the object must agree too. */
static struct thread *find_waiter(const struct dump *dump, const struct entry *entry)
{
    for (unsigned i = 0; i < dump->threads->len; i++) {
        struct thread *thread = dump->threads->pdata[i];
        if (thread->awaited == entry->object && strcmp(thread->name, entry->name) == 0) {
            return thread;
        }
    }
    return NULL;
}

/* Each entry's holder is the next one, and the last one's is an earlier one. */
static struct thread *find_holder(const struct jvm_report *report, unsigned waiter)
{
    const struct entry *entry = entry_at(report, waiter);
    for (unsigned step = 1; step < report->entries->len; step++) {
        const struct entry *other = entry_at(report, (waiter + step) % report->entries->len);
        if (other->name == entry->holder_name && other->object != entry->object) {
            return other->thread;
        }
    }
    return NULL;
}

static void close_chain(struct jvm_report *report, struct dump *dump)
{
    for (unsigned i = 0; i < report->entries->len; i++) {
        const struct entry *entry = entry_at(report, i);
        struct thread *holder = find_holder(report, i);
        if (holder != NULL && entry->object != NULL) {
            dump_add_hold(dump, holder, span_of(entry->object), entry->is_monitor);
        }
    }
}

static void read_wait(struct entry *entry, struct dump *dump, struct span line)
{
    struct span monitor = span_after(line, "(object ");
    struct span object = monitor.length > 0 ? monitor : span_after(line, "ownable synchronizer ");
    if (object.length == 0) {
        return;
    }
    entry->object = dump_intern(dump, span_until(object, ','));
    entry->is_monitor = monitor.length > 0;
    entry->thread = find_waiter(dump, entry);
}

static const char *quoted(struct dump *dump, struct span line)
{
    struct span rest = span_between(text_line_opening_quote(line) + 1, span_end(line));
    const char *close = memrchr(rest.text, '"', rest.length);
    return dump_intern(dump, close != NULL ? span_between(rest.text, close) : rest);
}

static void read_entry_line(struct jvm_report *report, struct dump *dump, struct span line)
{
    unsigned count = report->entries->len;
    if (span_ends(line, "\":") && count < MAX_ENTRIES) {
        struct entry entry = {.name = quoted(dump, line)};
        g_array_append_val(report->entries, entry);
    } else if (count > 0 && span_find(line, "which is held by \"") != NULL) {
        entry_at(report, count - 1)->holder_name = quoted(dump, line);
    } else if (count > 0 && entry_at(report, count - 1)->object == NULL) {
        read_wait(entry_at(report, count - 1), dump, line);
    }
}

void jvm_report_read(struct jvm_report *report, struct dump *dump, struct span line)
{
    if (span_ends(line, "Found one Java-level deadlock:")) {
        jvm_report_clear(report);
        report->entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
        dump->has_jvm_report = true;
    } else if (report->entries == NULL) {
        return;
    } else if (span_ends(line, "Java stack information for the threads listed above:")) {
        close_chain(report, dump);
        jvm_report_clear(report);
    } else {
        read_entry_line(report, dump, line);
    }
}

void jvm_report_clear(struct jvm_report *report)
{
    if (report->entries != NULL) {
        g_array_unref(g_steal_pointer(&report->entries));
    }
}
