/* A record of one scenario at play. */
#include "report/film.h"

#include "base/json_text.h"
#include "events/from_run.h"
#include "model/report.h"
#include "moves/from_moves.h"

#include <string.h>

struct film {
    const Scenario *scenario;
    enum film_source source;
    Reel *reel;
    MoveFollower *moves; /* one of these two is NULL */
    RunFollower *run;
    struct run_listener next;
    json_t *notes;
};

Film *film_create(const Scenario *scenario, enum film_source source)
{
    Film *film = g_new(Film, 1);
    *film = (Film){scenario, source, reel_create(scenario), .notes = json_array()};
    if (source == FILM_RUN) {
        film->run = run_follower_create(scenario, film->reel);
    } else {
        film->moves = move_follower_create(scenario, film->reel);
    }
    return film;
}

void film_destroy(Film *film)
{
    g_clear_pointer(&film->moves, move_follower_destroy);
    g_clear_pointer(&film->run, run_follower_destroy);
    reel_destroy(film->reel);
    json_decref(film->notes);
    g_free(film);
}

void film_hear_move(Film *film, int64_t time_ns, struct move move)
{
    move_follower_hear(film->moves, time_ns, move);
}

void film_mark_freeze(Film *film, const lg_deadlock *report)
{
    g_autofree lg_deadlock *copy = g_memdup2(report, sizeof *report);
    move_follower_catch_up(film->moves);
    move_follower_align(film->moves, copy);
    reel_mark(film->reel, reel_moment(film->reel), freeze_json(copy));
}

void film_hear_schedule(Film *film, const GArray *schedule)
{
    for (guint i = 0; i < schedule->len; i++) {
        film_hear_move(film, i + 1, g_array_index(schedule, struct move, i));
    }
    const Model *model = move_follower_catch_up(film->moves);
    if (model_verdict(model) != VERDICT_SAFE) {
        g_autofree lg_deadlock *report = g_new(lg_deadlock, 1);
        model_report(model, report);
        film_mark_freeze(film, report);
    }
}

static void hear_run(const struct run_event *event, void *context)
{
    Film *film = context;
    run_follower_hear(film->run, event);
    if (film->next.hear != NULL) {
        film->next.hear(event, film->next.context);
    }
}

struct run_listener film_listen(Film *film, struct run_listener next)
{
    if (film == NULL) {
        return next;
    }
    film->next = next;
    return (struct run_listener){hear_run, film};
}

void film_add_note(Film *film, const char *text)
{
    json_array_append_new(film->notes, json_text(text));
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
    size_t bytes = lg_deadlock_format(report, NULL, 0) + 1;
    g_autofree char *text = g_malloc(bytes);
    lg_deadlock_format(report, text, bytes);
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

static void add_design(const Scenario *scenario, json_t *film)
{
    json_t *pools = json_array();
    for (int i = 0; i < scenario->pool_count; i++) {
        const struct pool_spec *spec = &scenario->pools[i].spec;
        json_array_append_new(pools,
                              json_pack("{ss si so so sb}", "name", scenario->pools[i].name, "core",
                                        spec->threads, "max", limit_json(spec->max_threads),
                                        "queue", limit_json(spec->queue), "carriers",
                                        spec->on_wait == LG_ON_WAIT_SUSPEND));
    }
    json_t *permits = json_array();
    for (int i = 0; i < scenario->permit_count; i++) {
        json_array_append_new(permits, json_pack("{ss si}", "name", scenario->permits[i].name,
                                                 "size", scenario->permits[i].size));
    }
    json_t *stages = json_array();
    for (int i = 0; i < scenario->stage_count; i++) {
        json_array_append_new(stages, json_pack("{ss sb}", "name", scenario->stages[i].name, "once",
                                                scenario->stages[i].once));
    }
    json_object_set_new(film, "pools", pools);
    json_object_set_new(film, "permits", permits);
    json_object_set_new(film, "stages", stages);
}

json_t *film_finish(Film *film, const char *outcome)
{
    static const char *const sources[] = {
        [FILM_SCHEDULE] = "schedule",
        [FILM_SIMULATION] = "simulation",
        [FILM_RUN] = "run",
    };
    if (film->run != NULL) {
        run_follower_finish(film->run);
    } else {
        move_follower_catch_up(film->moves);
    }
    const Scenario *scenario = film->scenario;
    json_t *json = json_pack("{so so ss ss sO}", "name", json_text(scenario->name), "about",
                             json_text(scenario->about), "source", sources[film->source], "outcome",
                             outcome, "notes", film->notes);
    add_design(scenario, json);
    reel_finish(film->reel, json);
    return json;
}
