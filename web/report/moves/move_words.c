/* A move of the model in a few words. */
#include "report/move_words.h"

char *phrase_text(struct phrase phrase)
{
    return g_strjoin(" ", phrase.verb, phrase.object, NULL);
}

static struct move_words words(const char *order, const char *report, const char *object)
{
    return (struct move_words){{order, object}, {report, object}};
}

static struct move_words step_words(const Model *model, TaskId id)
{
    const struct task *task = &model->tasks[id];
    const struct step *step = model_step(model, id);
    if (step != NULL) {
        return words(step_traits(step)->order, step_traits(step)->report,
                     step_object(model->scenario, step));
    }
    if (task->holding >= 0) {
        int permit = model->holdings[task->holding].permit;
        return words("release", "releases", model->scenario->permits[permit].name);
    }
    return task->failed ? words("end, failed", "ends, failed", NULL) : words("end", "ends", NULL);
}

struct move_words move_words(const Model *model, struct move move)
{
    const Scenario *scenario = model->scenario;
    switch (move.kind) {
    case MOVE_ARRIVE:
        return words("Send a request to", "A request arrives for",
                     scenario->stages[scenario->loads[move.subject].stage].name);
    case MOVE_RETIRE:
        return words("Retire an idle thread of", "An idle thread leaves",
                     scenario->pools[move.subject].name);
    case MOVE_SKIP:
        return words("skip the", "skips the", verb_name(model_step(model, move.subject)->verb));
    case MOVE_FINISH:
        return step_computes(model_step(model, move.subject))
                   ? words("finish", "finishes computing", NULL)
                   : words("finish I/O", "finishes its I/O", NULL);
    case MOVE_DUE:
        return words("become due", "is due", NULL);
    case MOVE_TIMEOUT:
        return words("time out", "times out", NULL);
    case MOVE_LAG:
        return words("Keep the idle threads unready in", "No idle thread is ready yet in",
                     scenario->pools[move.subject].name);
    case MOVE_TAKE:
        return words("take a thread", "is taken by an idle thread", NULL);
    case MOVE_STEAL:
        return words("run", "runs, while it waits,",
                     scenario->stages[model->tasks[move.stolen].stage].name);
    case MOVE_YIELD:
        return words("yield", "gives up its carrier", NULL);
    case MOVE_FAIL_EARLY:
        return words("stop waiting", "stops waiting at the first failure", NULL);
    case MOVE_OVERLOOK:
        return words("sleep", "sleeps, though what it waits for is queued", NULL);
    case MOVE_DRAW_SPARE:
        return words("wait", "waits, and its pool adds a spare thread", NULL);
    case MOVE_STOP_SHORT:
        return words("submit no more", "submits no more", NULL);
    case MOVE_STEP:
        break;
    }
    return step_words(model, move.subject);
}
