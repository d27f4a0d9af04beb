/* A schedule as a few sentences.
 *
 * Each thing that a task does is a beat. Like beats fold into one, and beats in a row that the
 * same tasks make become one sentence. */
#include "story.h"

/* Up to this length a story keeps the order of the moves. A longer one keeps only each task's own.
 */
#define EXACT_SENTENCES 12
#define EXACT_BEATS 64

struct beat {
    const char *actor;
    const char *verb; /* takes a plain "s" in the singular */
    char *rest;
    uint64_t tasks;
    uint64_t times;
    uint64_t serials; /* their sum, which stands for the set of tasks */
    uint32_t number;  /* of the first task */
};

/* A task's latest beat. */
struct cursor {
    uint64_t serial;
    guint beat;
};

struct teller {
    const Model *model;
    bool exact;
    GArray *beats;
    GHashTable *latest; /* from what a beat says to its index */
    GArray *cursors;    /* for each task */
    struct move move;
};

static struct beat *beat_at(const struct teller *teller, guint index)
{
    return &g_array_index(teller->beats, struct beat, index);
}

/* Finds a beat that says the same and is not before `earliest`, or else adds it. */
static guint fold(struct teller *teller, struct beat beat, guint earliest)
{
    char *key = g_strjoin("\n", beat.actor, beat.verb, beat.rest, NULL);
    const guint *found = g_hash_table_lookup(teller->latest, key);
    /* One move can make two beats, as when a request arrives and starts. */
    guint first_open = teller->exact ? MAX(teller->beats->len, 2) - 2 : 0;
    if (found != NULL && *found >= MAX(earliest, first_open)) {
        g_free(key);
        g_free(beat.rest);
        return *found;
    }
    guint index = teller->beats->len;
    g_array_append_val(teller->beats, beat);
    g_hash_table_insert(teller->latest, key, g_memdup2(&index, sizeof index));
    return index;
}

G_GNUC_PRINTF(4, 5)
static void tell(struct teller *teller, TaskId id, const char *verb, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *rest = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    const struct task *task = &teller->model->tasks[id];
    g_array_set_size(teller->cursors, MAX(teller->cursors->len, (guint)id + 1));
    struct cursor *cursor = &g_array_index(teller->cursors, struct cursor, id);
    bool is_known = cursor->serial == task->serial;
    const struct beat said = {teller->model->scenario->stages[task->stage].name, verb, rest,
                              .number = task->number};
    guint index = fold(teller, said, is_known ? cursor->beat : 0);
    struct beat *beat = beat_at(teller, index);
    beat->times++;
    if (!is_known || cursor->beat != index) {
        beat->tasks++;
        beat->serials += task->serial;
    }
    *cursor = (struct cursor){task->serial, index};
}

static const char *pool_name(const struct teller *teller, const struct task *task)
{
    return task->pool != SCENARIO_NONE ? teller->model->scenario->pools[task->pool].name : NULL;
}

/* For a task that its pool had no room for. */
static const char *despite_idle(const struct teller *teller, const struct task *task)
{
    const Model *model = teller->model;
    const struct pool_state *pool = &model->pools[model->scenario->stages[task->stage].pool];
    return pool->busy < pool->threads ? " before an idle thread wakes" : "";
}

/* The making of a child is its parent's beat. */
static void tell_birth(struct teller *teller, const struct task *child)
{
    const Scenario *scenario = teller->model->scenario;
    TaskId parent = teller->move.subject;
    const char *pool = pool_name(teller, child);
    g_autofree char *name = child->holding >= 0
                                ? g_strconcat(scenario->stages[child->stage].name, " with ",
                                              scenario->permits[child->origin->permit].name, NULL)
                                : g_strdup(scenario->stages[child->stage].name);
    if (step_calls(child->origin)) {
        tell(teller, parent, "call", " %s", name);
    } else if (child->status == TASK_RUNNING && child->host != NO_TASK) {
        tell(teller, parent, "run", " %s inline, as %s is full%s", name,
             scenario->pools[scenario->stages[child->stage].pool].name,
             despite_idle(teller, child));
    } else if (child->status == TASK_RUNNING) {
        tell(teller, parent, "start", " %s%s%s", name, pool != NULL ? " in " : "",
             pool != NULL ? pool : "");
    } else if (child->status == TASK_DELAYED) {
        tell(teller, parent, "schedule", " %s", name);
    } else if (child->status == TASK_QUEUED) {
        tell(teller, parent, "queue", " %s in %s", name, pool);
    } else if (child->status == TASK_OFFERED) {
        tell(teller, parent, "wait", " for room for %s in %s%s", name, pool,
             despite_idle(teller, child));
    } else {
        tell(teller, parent, "see", " %s %s by %s%s", name,
             child->status == TASK_DROPPED ? "dropped" : "rejected", pool,
             despite_idle(teller, child));
    }
}

static void tell_start(struct teller *teller, TaskId id)
{
    const struct task *task = &teller->model->tasks[id];
    const char *verb = task->step > 0 || task->repetition > 0 ? "resume" : "start";
    const char *name = teller->model->scenario->stages[task->stage].name;
    bool is_guest = task->host != NO_TASK && teller->move.subject == task->host &&
                    step_awaits_children(model_step(teller->model, task->host));
    if (is_guest && model_waits_for(teller->model, task->host, id)) {
        tell(teller, task->host, "help", " with %s", name);
    } else if (is_guest) {
        tell(teller, task->host, "steal", " a queued %s while waiting", name);
    } else if (task->pool != SCENARIO_NONE) {
        tell(teller, id, verb, " in %s", pool_name(teller, task));
    } else {
        tell(teller, id, verb, " outside any pool");
    }
}

static void tell_wait(struct teller *teller, TaskId id)
{
    const Scenario *scenario = teller->model->scenario;
    const struct task *task = &teller->model->tasks[id];
    const struct step *step = model_step(teller->model, id);
    bool is_pinned = step->pinned && pool_has_carriers(scenario, task->pool);
    tell(teller, id, "wait", " for %s%s", step_object(scenario, step),
         task->suspended ? " without a carrier"
         : is_pinned     ? " while pinned"
                         : "");
}

static void tell_status(struct teller *teller, TaskId id, enum task_status before)
{
    const struct task *task = &teller->model->tasks[id];
    if (before == TASK_UNUSED && task->origin != NULL) {
        tell_birth(teller, task);
        return;
    }
    if (before == TASK_UNUSED) {
        tell(teller, id, "arrive", "%s", "");
    }
    bool had_no_thread = before == TASK_UNUSED || before == TASK_DELAYED ||
                         before == TASK_OFFERED || before == TASK_QUEUED;
    if (task->status == TASK_RUNNING && had_no_thread) {
        tell_start(teller, id);
    } else if (task->status == TASK_QUEUED && teller->move.kind == MOVE_YIELD) {
        tell(teller, id, "yield", " the carrier");
    } else if (task->status == TASK_QUEUED) {
        tell(teller, id, "queue", " %s %s", task->suspended ? "for a carrier of" : "in",
             pool_name(teller, task));
    } else if (task->status == TASK_OFFERED) {
        tell(teller, id, "wait", " for room in %s", pool_name(teller, task));
    } else if (task->status == TASK_WAITING || task->status == TASK_ACQUIRING) {
        tell_wait(teller, id);
    } else if (task->status == TASK_WORKING && task->suspended) {
        tell(teller, id, verb_name(model_step(teller->model, id)->verb), " without a carrier");
    } else if (task->status == TASK_ENDED) {
        tell(teller, id, task->failed ? "fail" : "end", "%s", "");
    } else if (task->status == TASK_DROPPED || task->status == TASK_REJECTED) {
        tell(teller, id, "get", " %s by %s%s",
             task->status == TASK_DROPPED ? "dropped" : "rejected", pool_name(teller, task),
             despite_idle(teller, task));
    }
}

static void observe(void *context, const Model *model, const struct event *event)
{
    struct teller *teller = context;
    if (event->kind == EVENT_STATUS) {
        tell_status(teller, event->task, event->before);
    } else if (event->kind == EVENT_TOOK_PERMIT) {
        tell(teller, event->task, "take", " %s", model->scenario->permits[event->resource].name);
    } else if (event->kind == EVENT_GAVE_PERMIT || event->kind == EVENT_LOST_PERMIT) {
        tell(teller, event->task, event->kind == EVENT_GAVE_PERMIT ? "release" : "lose", " %s",
             model->scenario->permits[event->resource].name);
    }
}

static void tell_retirement(struct teller *teller)
{
    const struct beat said = {teller->model->scenario->pools[teller->move.subject].name, "retire",
                              g_strdup(" an idle thread"), .tasks = 1};
    guint index = fold(teller, said, MAX(teller->beats->len, 1) - 1);
    beat_at(teller, index)->times++;
}

/* What no event shows. */
static void tell_move(struct teller *teller)
{
    int subject = teller->move.subject;
    switch (teller->move.kind) {
    case MOVE_TIMEOUT:
        tell(teller, subject, "time", " out");
        break;
    case MOVE_FAIL_EARLY:
        tell(teller, subject, "stop", " waiting at the first failure");
        break;
    case MOVE_STOP_SHORT:
        tell(teller, subject, "stop", " after %d of %d submits",
             teller->model->tasks[subject].repetition, model_step(teller->model, subject)->count);
        break;
    case MOVE_OVERLOOK:
        tell(teller, subject, "overlook", " the queued %s",
             step_object(teller->model->scenario, model_step(teller->model, subject)));
        break;
    case MOVE_DRAW_SPARE:
        tell(teller, subject, "make", " the pool add a spare thread");
        break;
    case MOVE_RETIRE:
        tell_retirement(teller);
        break;
    case MOVE_LAG: /* the submit that meets it tells of it */
    case MOVE_ARRIVE:
    case MOVE_STEP:
    case MOVE_SKIP:
    case MOVE_FINISH:
    case MOVE_DUE:
    case MOVE_TAKE:
    case MOVE_STEAL:
    case MOVE_YIELD:
        break;
    }
}

static bool same_tasks(const struct beat *a, const struct beat *b)
{
    return a->actor == b->actor && a->tasks == b->tasks && a->serials == b->serials;
}

static char *write_sentence(const struct beat *beats, guint count)
{
    GString *out = g_string_new(NULL);
    if (beats->tasks > 1) {
        g_string_append_printf(out, "%" G_GUINT64_FORMAT " x ", beats->tasks);
    }
    g_string_append(out, beats->actor);
    if (beats->tasks == 1 && beats->number > 0) {
        g_string_append_printf(out, " #%u", beats->number);
    }
    for (guint i = 0; i < count; i++) {
        const struct beat *beat = &beats[i];
        g_string_append_printf(out, "%s%s%s%s",
                               i == 0          ? " "
                               : i + 1 < count ? ", "
                                               : " and ",
                               beat->verb, beat->tasks == 1 ? "s" : "", beat->rest);
        if (beat->times > beat->tasks) {
            g_string_append_printf(out, " (%" G_GUINT64_FORMAT " times%s)", beat->times,
                                   beat->tasks > 1 ? " in all" : "");
        }
    }
    return g_string_free(g_string_append_c(out, '.'), FALSE);
}

static void clear_beat(void *beat)
{
    g_free(((struct beat *)beat)->rest);
}

/* Returns NULL if an exact story would be too long. */
static GStrv narrate(const Scenario *scenario, const CheckResult *result, bool exact)
{
    const GArray *schedule = result->schedule;
    g_autoptr(Model) model = model_create_with(scenario, result->freedoms);
    g_autoptr(GArray) beats = g_array_new(FALSE, FALSE, sizeof(struct beat));
    g_autoptr(GArray) cursors = g_array_new(FALSE, TRUE, sizeof(struct cursor));
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_array_set_clear_func(beats, clear_beat);
    struct teller teller = {model, exact, beats, latest, .cursors = cursors};
    model->observer = observe;
    model->observer_context = &teller;
    for (guint i = 0; i < schedule->len; i++) {
        teller.move = g_array_index(schedule, struct move, i);
        tell_move(&teller);
        model_apply(model, teller.move);
        if (exact && beats->len > EXACT_BEATS) {
            return NULL;
        }
    }
    g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
    guint count = 0;
    for (guint first = 0, end = 0; first < beats->len; first = end, count++) {
        while (end < beats->len && same_tasks(beat_at(&teller, first), beat_at(&teller, end))) {
            end++;
        }
        g_autofree char *sentence = write_sentence(beat_at(&teller, first), end - first);
        g_strv_builder_add(sentences, sentence);
    }
    return exact && count > EXACT_SENTENCES ? NULL : g_strv_builder_end(sentences);
}

GStrv story_tell(const Scenario *scenario, const CheckResult *result)
{
    GStrv story = narrate(scenario, result, true);
    return story != NULL ? story : narrate(scenario, result, false);
}
