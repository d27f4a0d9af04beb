/* A student's turn as the scheduler. */
#include "play.h"

#include "base/error.h"
#include "check/check.h"
#include "model/report.h"
#include "report/move_words.h"
#include "report/playback.h"

static json_t *move_json(struct move move)
{
    return move.kind == MOVE_STEAL ? json_pack("[iii]", move.kind, move.subject, move.stolen)
                                   : json_pack("[ii]", move.kind, move.subject);
}

static bool read_move(json_t *json, struct move *move)
{
    json_int_t kind = 0;
    json_int_t subject = 0;
    json_int_t stolen = 0;
    bool steals = json_unpack(json, "[III!]", &kind, &subject, &stolen) == 0 && kind == MOVE_STEAL;
    bool is_plain =
        json_unpack(json, "[II!]", &kind, &subject) == 0 && kind >= 0 && kind <= MOVE_RETIRE;
    if (!(steals || is_plain) || subject < 0 || subject > INT32_MAX || stolen < 0 ||
        stolen > INT32_MAX) {
        return false;
    }
    *move = (struct move){(enum move_kind)kind, (int32_t)subject, (TaskId)stolen};
    return true;
}

static json_t *choice_json(const Model *model, struct move move)
{
    g_autofree char *label = phrase_text(move_words(model, move).order);
    json_t *json = json_pack("{so ss}", "move", move_json(move), "label", label);
    if (move_is_of_task(move)) {
        json_object_set_new(json, "task",
                            json_integer((json_int_t)model->tasks[move.subject].serial));
    }
    return json;
}

static json_t *choices_json(const Model *model)
{
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(struct move));
    model_list_moves(model, moves);
    json_t *choices = json_array();
    for (guint i = 0; i < moves->len; i++) {
        json_array_append_new(choices, choice_json(model, g_array_index(moves, struct move, i)));
    }
    return choices;
}

/* Every load is listed, with or without a request to send, so that its button keeps its place. */
static json_t *arrivals_json(const Model *model)
{
    json_t *arrivals = json_array();
    for (int i = 0; i < model->scenario->load_count; i++) {
        const struct load_state *load = &model->loads[i];
        json_t *arrival = choice_json(model, (struct move){MOVE_ARRIVE, .subject = i});
        json_object_set_new(arrival, "left", json_integer(load->limit - load->sent));
        json_array_append_new(arrivals, arrival);
    }
    return arrivals;
}

static json_t *current_freeze(const Model *model)
{
    if (model_verdict(model) == VERDICT_SAFE) {
        return json_null();
    }
    g_autofree lg_deadlock *report = g_new(lg_deadlock, 1);
    model_report(model, report);
    return freeze_json(report);
}

static json_t *solution_json(const Lesson *lesson)
{
    g_autoptr(CheckResult) result =
        check_scenario(lesson->start, &(struct check_options){.own_pool_only = !lesson->steals});
    json_t *moves = json_array();
    for (guint i = 0; result->schedule != NULL && i < result->schedule->len; i++) {
        json_array_append_new(moves, move_json(g_array_index(result->schedule, struct move, i)));
    }
    return moves;
}

json_t *play_moves(const Lesson *lesson, const json_t *moves, GError **error)
{
    if (!json_is_array(moves) || json_array_size(moves) > PLAY_MAX_MOVES) {
        error_set(error, "'moves' must be a list of at most %d moves", PLAY_MAX_MOVES);
        return NULL;
    }
    Freedoms freedoms = lesson->steals ? FREEDOM_STEALING : FREEDOMS_NONE;
    g_autoptr(Model) model = model_create_with(lesson->start, freedoms);
    g_autoptr(Playback) playback = playback_create(lesson->start, PLAYBACK_SCHEDULE);
    playback_allow(playback, freedoms);
    for (size_t i = 0; i < json_array_size(moves); i++) {
        struct move move;
        if (!read_move(json_array_get(moves, i), &move) || !model_allows(model, move)) {
            error_set(error, "the rules do not allow move %zu", i + 1);
            return NULL;
        }
        model_apply(model, move);
        playback_hear_move(playback, (int64_t)i + 1, move);
    }
    return json_pack("{so so so so so*}", "playback", playback_finish(playback, "unknown"),
                     "choices", choices_json(model), "arrivals", arrivals_json(model), "freeze",
                     current_freeze(model), "solution",
                     json_array_size(moves) == 0 ? solution_json(lesson) : NULL);
}
