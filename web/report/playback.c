/* A record of one scenario at play. */
#include "report/playback.h"

#include "base/deadlock_text.h"
#include "base/json_text.h"
#include "conditions.h"
#include "events/from_run.h"
#include "model/report.h"
#include "moves/from_moves.h"

#include <string.h>

struct playback {
    const Scenario *scenario;
    enum playback_source source;
    FrameSampler *sampler;
    MoveFollower *moves; /* one of these two is NULL */
    RunFollower *run;
    struct run_listener next;
    json_t *notes;
    json_t *results;
    int64_t duration_ns;
};

Playback *playback_create(const Scenario *scenario, enum playback_source source)
{
    Playback *playback = g_new(Playback, 1);
    *playback = (Playback){scenario, source, frame_sampler_create(scenario), .notes = json_array(),
                           .results = json_object()};
    if (source == PLAYBACK_RUN) {
        playback->run = run_follower_create(scenario, playback->sampler);
    } else {
        playback->moves = move_follower_create(scenario, FREEDOMS_NONE, playback->sampler);
    }
    return playback;
}

void playback_destroy(Playback *playback)
{
    g_clear_pointer(&playback->moves, move_follower_destroy);
    g_clear_pointer(&playback->run, run_follower_destroy);
    frame_sampler_destroy(playback->sampler);
    json_decref(playback->notes);
    json_decref(playback->results);
    g_free(playback);
}

void playback_allow(Playback *playback, Freedoms freedoms)
{
    move_follower_destroy(playback->moves);
    playback->moves = move_follower_create(playback->scenario, freedoms, playback->sampler);
}

void playback_hear_move(Playback *playback, int64_t time_ns, struct move move)
{
    move_follower_hear(playback->moves, time_ns, move);
}

void playback_mark_freeze(Playback *playback, const lg_deadlock *report)
{
    g_autofree lg_deadlock *copy = g_memdup2(report, sizeof *report);
    move_follower_catch_up(playback->moves);
    move_follower_align(playback->moves, copy);
    frame_sampler_mark(playback->sampler, frame_sampler_moment(playback->sampler),
                       freeze_json(copy));
}

void playback_hear_schedule(Playback *playback, const GArray *schedule, Freedoms freedoms)
{
    playback_allow(playback, freedoms);
    for (guint i = 0; i < schedule->len; i++) {
        playback_hear_move(playback, i + 1, g_array_index(schedule, struct move, i));
    }
    const Model *model = move_follower_catch_up(playback->moves);
    if (model_verdict(model) != VERDICT_SAFE) {
        g_autofree lg_deadlock *report = g_new(lg_deadlock, 1);
        model_report(model, report);
        playback_mark_freeze(playback, report);
    }
}

static void hear_run(const struct run_event *event, void *context)
{
    Playback *playback = context;
    run_follower_hear(playback->run, event);
    if (playback->next.hear != NULL) {
        playback->next.hear(event, playback->next.context);
    }
}

struct run_listener playback_listen(Playback *playback, struct run_listener next)
{
    if (playback == NULL) {
        return next;
    }
    playback->next = next;
    return (struct run_listener){hear_run, playback};
}

void playback_add_result(Playback *playback, const char *kind, json_t *result)
{
    if (playback != NULL) {
        json_object_set(playback->results, kind, result);
    }
    json_decref(result);
}

void playback_set_duration(Playback *playback, int64_t duration_ns)
{
    playback->duration_ns = duration_ns;
}

void playback_add_note(Playback *playback, const char *text)
{
    json_array_append_new(playback->notes, json_text(text));
}

/* A report's summary lies between its heading and its first indented line. */
static char *summary_of(const char *report)
{
    const char *start = strchr(report, '\n');
    const char *end = strstr(start, "\n ");
    char *summary = g_strndup(start, end != NULL ? (size_t)(end - start) : 0);
    return g_strstrip(g_strdelimit(summary, "\n", ' '));
}

json_t *freeze_json(const lg_deadlock *report)
{
    g_autofree char *text = deadlock_text(report);
    g_autofree char *summary = summary_of(text);
    enum verdict verdict = report->remedy == LG_REMEDY_TIMEOUT ? VERDICT_STALL : VERDICT_DEADLOCK;
    return json_pack("{ss ss so so}", "verdict", verdict_name(verdict), "cause",
                     lg_cause_text(lg_deadlock_cause(report)), "summary", json_text(summary),
                     "report", json_text(text));
}

static json_t *limit_json(int32_t limit)
{
    return limit == LG_UNLIMITED ? json_null() : json_integer(limit);
}

static void add_design(const Scenario *scenario, json_t *playback)
{
    json_t *pools = json_array();
    for (int i = 0; i < scenario->pool_count; i++) {
        const struct pool_spec *spec = &scenario->pools[i].spec;
        bool drops = spec->when_full == LG_WHEN_FULL_DISCARD ||
                     spec->when_full == LG_WHEN_FULL_DISCARD_OLDEST;
        json_array_append_new(pools,
                              json_pack("{ss si so so sb sb}", "name", scenario->pools[i].name,
                                        "core", spec->threads, "max", limit_json(spec->max_threads),
                                        "queue", limit_json(spec->queue), "carriers",
                                        spec->on_wait == LG_ON_WAIT_SUSPEND, "drops", drops));
    }
    json_t *permits = json_array();
    for (int i = 0; i < scenario->permit_count; i++) {
        json_array_append_new(permits, json_pack("{ss si}", "name", scenario->permits[i].name,
                                                 "size", scenario->permits[i].size));
    }
    json_t *stages = json_array();
    for (int i = 0; i < scenario->stage_count; i++) {
        json_array_append_new(stages, json_pack("{ss si sb}", "name", scenario->stages[i].name,
                                                "pool", scenario->stages[i].pool, "once",
                                                scenario->stages[i].once));
    }
    json_object_set_new(playback, "pools", pools);
    json_object_set_new(playback, "permits", permits);
    json_object_set_new(playback, "stages", stages);
}

json_t *playback_finish(Playback *playback, const char *outcome)
{
    static const char *const sources[] = {
        [PLAYBACK_SCHEDULE] = "schedule",
        [PLAYBACK_SIMULATION] = "simulation",
        [PLAYBACK_RUN] = "run",
    };
    if (playback->run != NULL) {
        run_follower_finish(playback->run);
    } else {
        move_follower_catch_up(playback->moves);
    }
    const Scenario *scenario = playback->scenario;
    json_t *json = json_pack("{so so ss ss sO}", "name", json_text(scenario->name), "about",
                             json_text(scenario->about), "source", sources[playback->source],
                             "outcome", outcome, "notes", playback->notes);
    json_object_set(json, "results", playback->results);
    json_object_set_new(json, "loads", loads_json(scenario, playback->duration_ns));
    json_object_set_new(json, "settings", settings_json(scenario, playback->duration_ns));
    add_design(scenario, json);
    frame_sampler_finish(playback->sampler, json);
    return json;
}
