/* Replays recorded steps as Chrome trace events. A pool is shown as a process and each of its
 * threads as a track. Time in the queue, and a virtual thread's time off its carrier, belong to no
 * thread, so they are asynchronous slices. The oldest steps may have been overwritten, so an end
 * that has no beginning is passed over. */
#include "recording.h"

#include "base/deadlock_text.h"
#include "base/json_text.h"

#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>

/* Viewers need slices to nest strictly, so steps are kept at least this far apart. */
#define GAP_NS 10

struct track {
    gint64 key;
    int pid;
    int tid;
    GPtrArray *open; /* the START and WAIT steps of its open slices, outermost first */
};

/* A virtual thread off its carrier. */
struct suspension {
    const struct step *wait;
    GPtrArray *open; /* the slices to open again when it resumes */
};

struct writer {
    const struct recording *recording;
    FILE *stream;
    char **escaped;        /* the names, as they go between JSON's quotes */
    bool *is_announced;    /* for each name: its pool has been named as a process */
    GHashTable *tracks;    /* key -> struct track */
    GHashTable *queued;    /* task id -> its SUBMIT step */
    GHashTable *suspended; /* task id -> GQueue of struct suspension; called tasks may share one */
    int64_t time_ns;       /* of the step in hand, from the first */
};

static char *escape(const char *text)
{
    json_auto_t *string = json_text(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    char *escaped = g_strndup(quoted + 1, strlen(quoted) - 2);
    free(quoted);
    return escaped;
}

/* Writes the fields that every event has. The caller adds its own and the closing brace. */
static void begin_event(const struct writer *writer, char phase, int pid, int tid)
{
    fprintf(writer->stream, ",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,\"ts\":%" PRId64 ".%03d",
            phase, pid, tid, writer->time_ns / 1000, (int)(writer->time_ns % 1000));
}

static void write_task_name(const struct writer *writer, const char *before,
                            const struct step *step, const char *after)
{
    fprintf(writer->stream, ",\"name\":\"%s%s", before,
            step->label != 0 ? writer->escaped[step->label] : "task");
    if (step->number > 0) {
        fprintf(writer->stream, " #%u", step->number);
    }
    fprintf(writer->stream, "%s\"", after);
}

static char *escaped_wait(const struct writer *writer, const struct step *step)
{
    lg_wait_info wait = {.need = (lg_need)step->need, .target.number = step->target_number};
    g_strlcpy(wait.target.label, writer->recording->names[step->target], LG_NAME_BYTES);
    g_strlcpy(wait.resource, writer->recording->names[step->resource], LG_NAME_BYTES);
    g_autofree char *text = wait_text(&wait);
    return escape(text);
}

static int pid_of(struct writer *writer, name_id pool)
{
    int pid = pool + 1;
    if (!writer->is_announced[pool]) {
        writer->is_announced[pool] = true;
        begin_event(writer, 'M', pid, pid);
        fprintf(writer->stream, ",\"name\":\"process_name\",\"args\":{\"name\":\"%s\"}}",
                pool != 0 ? writer->escaped[pool] : "outside any pool");
    }
    return pid;
}

static struct track *track_of(struct writer *writer, const struct step *step)
{
    gint64 key = (gint64)step->thread_pool << 32 | step->thread;
    struct track *track = g_hash_table_lookup(writer->tracks, &key);
    if (track == NULL) {
        /* Thread ids follow the process ids, since viewers take both from one space. */
        int tid = (int)(writer->recording->name_count + g_hash_table_size(writer->tracks)) + 1;
        track = g_new(struct track, 1);
        *track = (struct track){key, pid_of(writer, step->thread_pool), tid, g_ptr_array_new()};
        g_hash_table_insert(writer->tracks, &track->key, track);
        begin_event(writer, 'M', track->pid, track->tid);
        fprintf(writer->stream, ",\"name\":\"thread_name\",\"args\":{\"name\":\"%s-%u\"}}",
                step->thread_pool != 0 ? writer->escaped[step->thread_pool] : "thread",
                step->thread);
    }
    return track;
}

static const struct step *innermost(const struct track *track)
{
    return track->open->len > 0 ? track->open->pdata[track->open->len - 1] : NULL;
}

static void open_slice(struct writer *writer, struct track *track, const struct step *step)
{
    g_ptr_array_add(track->open, (void *)step);
    begin_event(writer, 'B', track->pid, track->tid);
    if (step->kind == LG_TRACE_WAIT) {
        g_autofree char *wait = escaped_wait(writer, step);
        fprintf(writer->stream, ",\"cat\":\"wait\",\"name\":\"%s\"}", wait);
        return;
    }
    write_task_name(writer, "", step, "");
    fprintf(writer->stream,
            ",\"cat\":\"task\",\"args\":{\"pool\":\"%s\",\"file\":\"%s\",\"line\":%d}}",
            writer->escaped[step->pool], writer->escaped[step->file], step->line);
}

static void close_slice(struct writer *writer, struct track *track, const char *outcome)
{
    g_ptr_array_set_size(track->open, (int)track->open->len - 1);
    begin_event(writer, 'E', track->pid, track->tid);
    fprintf(writer->stream, ",\"args\":{\"outcome\":\"%s\"}}", outcome);
}

/* Either end of the slice that began with `first`: its phase is 'b' or 'e'. */
static void write_off_thread(struct writer *writer, char phase, const struct step *first)
{
    int pid = pid_of(writer, first->pool);
    bool is_wait = first->kind == LG_TRACE_WAIT;
    begin_event(writer, phase, pid, pid);
    fprintf(writer->stream, ",\"cat\":\"off_thread\",\"id2\":{\"local\":\"0x%tx\"},\"name\":\"%s\"",
            first - writer->recording->steps + 1, is_wait ? "suspended" : "queued");
    if (phase == 'b') {
        g_autofree char *wait = is_wait ? escaped_wait(writer, first) : g_strdup("");
        fprintf(writer->stream, ",\"args\":{\"wait\":\"%s\"", wait);
        write_task_name(writer, "", first, "");
        fputc('}', writer->stream);
    }
    fputc('}', writer->stream);
}

/* Either end of the arrow from `submit`: its phase is 's' or 'f'. It binds to the open slice. */
static void write_flow(struct writer *writer, char phase, const struct track *track,
                       const struct step *submit)
{
    begin_event(writer, phase, track->pid, track->tid);
    fprintf(writer->stream, ",\"cat\":\"flow\",\"name\":\"submit\",\"id\":%td%s}",
            submit - writer->recording->steps + 1, phase == 'f' ? ",\"bp\":\"e\"" : "");
}

/* Ends the task's time in the queue. Returns its SUBMIT step, or NULL if it was not there. */
static const struct step *leave_queue(struct writer *writer, const struct step *step)
{
    void *submit = NULL;
    if (g_hash_table_steal_extended(writer->queued, (void *)step->task_id, NULL, &submit)) {
        write_off_thread(writer, 'e', submit);
    }
    return submit;
}

static void on_submit(struct writer *writer, struct track *track, const struct step *step)
{
    begin_event(writer, 'X', track->pid, track->tid);
    write_task_name(writer, "submit ", step, "");
    fprintf(writer->stream, ",\"cat\":\"submit\",\"dur\":0.%03d}", GAP_NS / 2);
    write_flow(writer, 's', track, step);
    leave_queue(writer, step);
    write_off_thread(writer, 'b', step);
    g_hash_table_insert(writer->queued, (void *)step->task_id, (void *)step);
}

static void on_start(struct writer *writer, struct track *track, const struct step *step)
{
    const struct step *submit = leave_queue(writer, step);
    open_slice(writer, track, step);
    if (submit != NULL) {
        write_flow(writer, 'f', track, submit);
    }
}

static void on_suspend(struct writer *writer, struct track *track, const struct step *step)
{
    GQueue *alike = g_hash_table_lookup(writer->suspended, (void *)step->task_id);
    if (alike == NULL) {
        alike = g_queue_new();
        g_hash_table_insert(writer->suspended, (void *)step->task_id, alike);
    }
    struct suspension *suspension = g_new(struct suspension, 1);
    *suspension = (struct suspension){step, g_ptr_array_copy(track->open, NULL, NULL)};
    g_queue_push_tail(alike, suspension);
    while (track->open->len > 0) {
        close_slice(writer, track, "suspended");
    }
    write_off_thread(writer, 'b', step);
}

static void end_suspension(void *pointer, void *writer)
{
    struct suspension *suspension = pointer;
    write_off_thread(writer, 'e', suspension->wait);
    g_ptr_array_unref(suspension->open);
    g_free(suspension);
}

static int compare_task(const void *pointer, const void *resume_pointer)
{
    const struct step *wait = ((const struct suspension *)pointer)->wait;
    const struct step *resume = resume_pointer;
    return wait->label != resume->label || wait->number != resume->number;
}

static void on_resume(struct writer *writer, struct track *track, const struct step *step)
{
    if (innermost(track) != NULL && innermost(track)->kind == LG_TRACE_WAIT) {
        bool has_slept = innermost(track)->need == LG_NEED_TIME && step->status == LG_TIMED_OUT;
        close_slice(writer, track, lg_status_text(has_slept ? LG_OK : (lg_status)step->status));
        return;
    }
    GQueue *alike = g_hash_table_lookup(writer->suspended, (void *)step->task_id);
    GList *found = alike != NULL ? g_queue_find_custom(alike, step, compare_task) : NULL;
    if (found != NULL) {
        struct suspension *suspension = found->data;
        g_queue_delete_link(alike, found);
        for (size_t i = 0; i < suspension->open->len; i++) {
            open_slice(writer, track, suspension->open->pdata[i]);
        }
        end_suspension(suspension, writer);
    }
}

static void on_end(struct writer *writer, struct track *track, const struct step *step)
{
    const char *outcome = lg_status_text((lg_status)step->status);
    const struct step *start = innermost(track);
    /* Virtual threads that wait inside like calls cannot be told apart, and may have swapped
     * slices. A task that ran was the innermost on its thread, whatever that slice's id. */
    bool has_run = step->status == LG_OK || step->status == LG_FAILED;
    if (leave_queue(writer, step) != NULL) {
        begin_event(writer, 'i', track->pid, track->tid);
        write_task_name(writer, "", step, " never ran");
        fprintf(writer->stream, ",\"s\":\"t\",\"args\":{\"outcome\":\"%s\"}}", outcome);
    } else if (start != NULL && start->kind == LG_TRACE_START &&
               (start->task_id == step->task_id || has_run)) {
        close_slice(writer, track, outcome);
    }
}

static void write_step(struct writer *writer, const struct step *step)
{
    struct track *track = track_of(writer, step);
    switch ((lg_trace_kind)step->kind) {
    case LG_TRACE_SUBMIT:
        on_submit(writer, track, step);
        break;
    case LG_TRACE_START:
        on_start(writer, track, step);
        break;
    case LG_TRACE_WAIT:
        (step->suspends ? on_suspend : open_slice)(writer, track, step);
        break;
    case LG_TRACE_RESUME:
        on_resume(writer, track, step);
        break;
    case LG_TRACE_END:
        on_end(writer, track, step);
        break;
    }
}

static void finish_track(void *key, void *pointer, void *writer)
{
    (void)key;
    struct track *track = pointer;
    while (track->open->len > 0) {
        close_slice(writer, track, "had not ended");
    }
    g_ptr_array_unref(track->open);
}

static void finish_queued(void *task_id, void *submit, void *writer)
{
    (void)task_id;
    write_off_thread(writer, 'e', submit);
}

static void finish_suspended(void *task_id, void *alike, void *writer)
{
    (void)task_id;
    g_queue_foreach(alike, end_suspension, writer);
    g_queue_free(alike);
}

void chrome_trace_write(const struct recording *recording, int64_t now_ns, FILE *stream)
{
    g_auto(GStrv) escaped = g_new0(char *, recording->name_count + 1);
    for (size_t i = 0; i < recording->name_count; i++) {
        escaped[i] = escape(recording->names[i]);
    }
    g_autofree bool *is_announced = g_new0(bool, recording->name_count);
    g_autoptr(GHashTable) tracks = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    g_autoptr(GHashTable) queued = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) suspended = g_hash_table_new(NULL, NULL);
    struct writer writer = {recording, stream, escaped, is_announced, tracks, queued, suspended, 0};

    fprintf(stream,
            "{\"displayTimeUnit\":\"ms\",\"otherData\":{\"dropped_steps\":%" PRIu64 "},"
            "\"traceEvents\":[\n"
            "{\"ph\":\"M\",\"pid\":1,\"tid\":1,\"name\":\"process_sort_index\","
            "\"args\":{\"sort_index\":-1}}",
            recording->dropped);
    int64_t origin_ns = recording->step_count > 0 ? recording->steps[0].time_ns : now_ns;
    for (size_t i = 0; i < recording->step_count && !ferror(stream); i++) {
        writer.time_ns = MAX(recording->steps[i].time_ns - origin_ns, writer.time_ns + GAP_NS);
        write_step(&writer, &recording->steps[i]);
    }
    writer.time_ns = MAX(now_ns - origin_ns, writer.time_ns + GAP_NS);
    g_hash_table_foreach(tracks, finish_track, &writer);
    g_hash_table_foreach(queued, finish_queued, &writer);
    g_hash_table_foreach(suspended, finish_suspended, &writer);
    fputs("\n]}\n", stream);
}
