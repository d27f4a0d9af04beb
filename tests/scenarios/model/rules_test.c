/* The step function against each numbered rule of docs/scenarios.md. */
#include "support/test.h"

#include "model/model.h"

#include <string.h>

/* A script is a list of moves: "+0" is an arrival at load 0, "a1" a step of task a #1, "a1?" a
 * skip, "a1." the end of its work, "a1@" its delay, "a1!" its timeout and "-0" a retirement in
 * pool 0. `state` lists the tasks that are alive afterwards, oldest first. */
struct example {
    const char *rule;
    const char *design;
    const char *script;
    const char *state;
};

#define LOAD_A "load: [{stage: a, requests: 9}]\n"
#define LEAF "b: {pool: p, steps: []}"
#define ONE_STAGE(pool) "pools: {p: {" pool "}}\nstages: {a: {pool: p, steps: []}}\n" LOAD_A
#define PARENT(pool, steps)                                                                        \
    "pools: {p: {" pool "}}\npermits: {k: 1, l: 1}\n"                                              \
    "stages: {a: {pool: p, steps: [" steps "]}, " LEAF ", f: {pool: p, steps: [fail: x]},"         \
    " o: {pool: p, once: true, steps: []}}\n" LOAD_A
#define FULL(policy) "threads: 1, queue: 0, when_full: " policy
#define VIRTUAL "threads: 1, on_wait: suspend"
#define GROWING ONE_STAGE("threads: 1, max_threads: 2, queue: 1")

static const struct example examples[] = {
    {"2: thread, queue, new thread, refusal", GROWING, "+0 +0 +0 +0",
     "a1:running a2:queued a3:running"},
    {"3: a freed thread takes the head", ONE_STAGE("threads: 1"), "+0 +0 +0 a1",
     "a2:running a3:queued"},
    {"3: a thread above core stays", GROWING, "+0 +0 +0 a3 a2 +0", "a1:running a4:running"},
    {"3: or retires", GROWING, "+0 +0 +0 a3 a2 -0 +0", "a1:running a4:queued"},
    {"4: a delayed task ignores the bound",
     PARENT(FULL("abort") ", max_threads: 5", "{submit: b, after: 1s}"), "+0 a1 b1@",
     "a1:running b1:queued"},
    {"5: abort", PARENT(FULL("abort"), "submit: b"), "+0 a1", "a1:running(failed)"},
    {"5: caller-runs", PARENT(FULL("caller-runs"), "submit: b"), "+0 a1", "a1:hosting b1:running"},
    {"5: a request runs on its own thread", ONE_STAGE(FULL("caller-runs")), "+0 +0 a2 +0",
     "a1:running a3:running"},
    {"5: block, in order", ONE_STAGE(FULL("block")), "+0 +0 +0 a1", "a2:running a3:offered"},
    {"5: discard", PARENT(FULL("discard"), "submit: b, wait: b"), "+0 a1 a1", "a1:waiting"},
    {"5: discard-oldest", ONE_STAGE("threads: 1, queue: 1, when_full: discard-oldest"), "+0 +0 +0",
     "a1:running a3:queued"},
    {"5: a dropped task loses its permit",
     PARENT(FULL("discard"), "acquire: k, {submit: b, hand_over: k}, acquire: k"), "+0 a1 a1 a1",
     "a1:acquiring"},
    {"6: a wait fails once all have ended", PARENT("threads: 3", "{submit: f, count: 2}, wait: f"),
     "+0 a1 a1 a1 f1 f1", "a1:waiting f2:running"},
    {"6: and then it does", PARENT("threads: 2", "submit: f, wait: f"), "+0 a1 a1 f1 f1",
     "a1:running(failed)"},
    {"6: a failed call", PARENT("threads: 1", "call: f"), "+0 a1 f1 f1", "a1:running(failed)"},
    {"6: caller-runs hides failure", PARENT(FULL("caller-runs"), "submit: f"), "+0 a1 f1 f1",
     "a1:running"},
    {"6: a skipped step", PARENT("threads: 1", "{fail: x, chance: 1%}"), "+0 a1?", "a1:running"},
    {"7: latest permit first", PARENT("threads: 1", "acquire: k, acquire: l"), "+0 a1 a1 a1",
     "a1:running[k]"},
    {"7: waiters wake before the thread is free", PARENT(VIRTUAL, "submit: b, wait: b"),
     "+0 a1 a1 +0 b1", "a1:queued a2:running"},
    {"8: the longest waiter", PARENT("threads: 3", "acquire: k"), "+0 +0 +0 a1 a3 a2 a1",
     "a1:running a2:acquiring a3:running[k]"},
    {"8: hand-over", PARENT("threads: 1", "acquire: k, {submit: b, hand_over: k, count: 2}"),
     "+0 a1 a1 a1", "a1:running b1:queued[k] b2:queued"},
    {"8: an aborted submit keeps it",
     PARENT(FULL("abort"), "acquire: k, {submit: b, hand_over: k}"), "+0 a1 a1",
     "a1:running(failed)[k]"},
    {"9: one task for all", PARENT("threads: 2", "submit: o, wait: o"), "+0 +0 a1 a2 a2",
     "a1:running a2:waiting o1:queued"},
    {"9: nobody has submitted it", PARENT("threads: 1", "{submit: o, chance: 0%}, wait: o"),
     "+0 a1? a1", "a1:running"},
    {"10: oldest first",
     PARENT("threads: 1, on_wait: help", "submit: f, {submit: b, count: 2}, wait: b"),
     "+0 a1 a1 a1 a1", "a1:hosting f1:queued b1:running b2:queued"},
    {"10: one that joins later",
     PARENT("threads: 1, on_wait: help", "{submit: b, after: 1s}, wait: b"), "+0 a1 a1 b1@ a1",
     "a1:hosting b1:running"},
    {"10: not with a timeout",
     PARENT("threads: 1, on_wait: help", "submit: b, {wait: b, timeout: 1s}"), "+0 a1 a1",
     "a1:waiting b1:queued"},
    {"11: a sleep frees the thread", PARENT(VIRTUAL, "sleep: 1s"), "+0 +0 +0 a1 a1. a2",
     "a1:queued a2:working a3:running"},
    {"11: unless it is pinned", PARENT(VIRTUAL, "{sleep: 1s, pinned: true}"), "+0 +0 a1",
     "a1:working a2:queued"},
    {"11: computing never does", PARENT(VIRTUAL, "compute: 1s"), "+0 +0 a1",
     "a1:working a2:queued"},
    {"12: a timeout fails the task", PARENT("threads: 1", "submit: b, {wait: b, timeout: 1s}"),
     "+0 a1 a1 a1!", "a1:running(failed) b1:queued"},
};

static TaskId find_task(const Model *model, const char *word)
{
    for (TaskId id = 0; id < model->task_slots; id++) {
        const struct task *task = &model->tasks[id];
        if (task->status != TASK_UNUSED &&
            model->scenario->stages[task->stage].name[0] == word[0] &&
            (int)task->number == word[1] - '0') {
            return id;
        }
    }
    return NO_TASK;
}

static struct move read_move(const Model *model, const char *word)
{
    if (word[0] == '+' || word[0] == '-') {
        return (struct move){word[0] == '+' ? MOVE_ARRIVE : MOVE_RETIRE, .subject = word[1] - '0'};
    }
    static const char marks[] = "?.@!";
    enum move_kind kind =
        word[2] == '\0' ? MOVE_STEP : MOVE_SKIP + (strchr(marks, word[2]) - marks);
    return (struct move){kind, .subject = find_task(model, word)};
}

static void describe_task(const Model *model, const struct task *task, GString *out)
{
    static const char *const statuses[] = {"",           "delayed", "offered", "queued",
                                           "running",    "working", "waiting", "acquiring",
                                           "submitting", "hosting", "ended",   "dropped"};
    g_string_append_printf(out, "%s%s%u:%s%s", out->len > 0 ? " " : "",
                           model->scenario->stages[task->stage].name, task->number,
                           statuses[task->status], task->failed ? "(failed)" : "");
    for (int32_t at = task->holding; at >= 0; at = model->holdings[at].earlier) {
        g_string_append_printf(out, "[%s]",
                               model->scenario->permits[model->holdings[at].permit].name);
    }
}

static char *describe(const Model *model)
{
    GString *out = g_string_new(NULL);
    for (uint64_t serial = 1; serial <= model->made; serial++) {
        for (TaskId id = 0; id < model->task_slots; id++) {
            if (model->tasks[id].serial == serial) {
                describe_task(model, &model->tasks[id], out);
            }
        }
    }
    return g_string_free(out, FALSE);
}

static Scenario *parse(const char *design)
{
    g_autoptr(GError) error = NULL;
    Scenario *scenario = scenario_parse(design, strlen(design), "design", NULL, &error);
    if (scenario == NULL) {
        fail_msg("%s in\n%s", error->message, design);
    }
    return scenario;
}

static void play(Model *model, const char *script)
{
    g_auto(GStrv) words = g_strsplit(script, " ", -1);
    for (size_t i = 0; words[i] != NULL; i++) {
        struct move move = read_move(model, words[i]);
        if (!model_allows(model, move)) {
            fail_msg("move %zu of '%s' is not allowed", i + 1, script);
        }
        model_apply(model, move);
    }
}

static void each_rule_holds(void **state)
{
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(Scenario) scenario = parse(examples[i].design);
        g_autoptr(Model) model = model_create(scenario);
        play(model, examples[i].script);
        g_autofree char *reached = describe(model);
        if (strcmp(reached, examples[i].state) != 0) {
            fail_msg("rule %s: reached '%s', not '%s'", examples[i].rule, reached,
                     examples[i].state);
        }
    }
}

static void a_further_arrival_is_no_way_out(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario =
        parse(PARENT("threads: 1, max_threads: 2, queue: 1", "submit: b, wait: b"));
    g_autoptr(Model) model = model_create(scenario);
    play(model, "+0 a1");
    assert_int_equal(model_verdict(model), VERDICT_SAFE);
    play(model, "a1");
    assert_true(model_allows(model, (struct move){MOVE_ARRIVE, .subject = 0}));
    assert_int_equal(model_verdict(model), VERDICT_DEADLOCK);
}

static void memory_follows_the_tasks_that_are_alive(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario = parse(PARENT("threads: 2", "acquire: k, submit: b, wait: b"));
    g_autoptr(Model) model = model_create(scenario);
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(struct move));

    model->loads[0].limit = 1000;
    for (model_list_moves(model, moves); moves->len > 0; model_list_moves(model, moves)) {
        model_apply(model, g_array_index(moves, struct move, moves->len - 1));
    }
    assert_int_equal(model->made, 2000);
    assert_int_equal(model->unfinished, 0);
    assert_true(model->task_slots == 2 && model->holding_slots == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_holds),
        cmocka_unit_test(a_further_arrival_is_no_way_out),
        cmocka_unit_test(memory_follows_the_tasks_that_are_alive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
