/* Who has the permits of a real run. */
#include "permit_lines.h"

struct line {
    int free; /* by what has been heard */
    GQueue granted;
    GQueue waiting;
};

struct permit_lines {
    const Scenario *scenario;
    FrameSampler *sampler;
    struct line *of;
};

PermitLines *permit_lines_create(const Scenario *scenario, FrameSampler *sampler)
{
    PermitLines *lines = g_new(PermitLines, 1);
    *lines = (PermitLines){scenario, sampler, g_new0(struct line, scenario->permit_count)};
    for (int i = 0; i < scenario->permit_count; i++) {
        lines->of[i].free = scenario->permits[i].size;
    }
    return lines;
}

void permit_lines_destroy(PermitLines *lines)
{
    g_free(lines->of);
    g_free(lines);
}

static void count_held(PermitLines *lines, struct actor *actor, int permit, int change)
{
    card_hold(&actor->card, permit, change);
    frame_sampler_change(lines->sampler,
                         &(struct change){CHANGE_HELD, .subject = permit, .amount = change});
}

static void step_out(PermitLines *lines, struct actor *actor)
{
    if (actor->line == &lines->of[actor->card.awaited].granted) {
        count_held(lines, actor, actor->card.awaited, -1);
    }
    g_queue_unlink(g_steal_pointer(&actor->line), &actor->link);
}

static void grant_first(PermitLines *lines, int permit)
{
    struct actor *actor = lines->of[permit].waiting.head->data;
    step_out(lines, actor);
    actor->line = &lines->of[permit].granted;
    g_queue_push_tail_link(actor->line, &actor->link);
    count_held(lines, actor, permit, 1);
    if (actor->thread == 0) {
        actor_line_up(lines->sampler, actor, ZONE_QUEUE, actor->spot.pool);
    } else {
        card_act(&actor->card, ACTIVITY_RUNNING, "runs");
        actor_put(lines->sampler, actor, actor->spot);
    }
}

static void take_back_last(PermitLines *lines, int permit)
{
    struct actor *actor = lines->of[permit].granted.tail->data;
    step_out(lines, actor);
    actor->line = &lines->of[permit].waiting;
    g_queue_push_head_link(actor->line, &actor->link);
    card_await(&actor->card, lines->scenario, ACTIVITY_AWAITS_PERMIT, permit);
    actor->spot.zone = actor->thread == 0 ? ZONE_SUSPENDED : actor->spot.zone;
    actor_put(lines->sampler, actor, actor->spot);
}

static void share_out(PermitLines *lines, int permit)
{
    const struct line *line = &lines->of[permit];
    while ((int)line->granted.length < line->free && line->waiting.length > 0) {
        grant_first(lines, permit);
    }
    while ((int)line->granted.length > MAX(line->free, 0)) {
        take_back_last(lines, permit);
    }
}

void permit_lines_join(PermitLines *lines, struct actor *actor)
{
    actor->link.data = actor;
    actor->line = &lines->of[actor->card.awaited].waiting;
    g_queue_push_tail_link(actor->line, &actor->link);
    share_out(lines, actor->card.awaited);
}

void permit_lines_leave(PermitLines *lines, struct actor *actor)
{
    if (actor->line != NULL) {
        step_out(lines, actor);
        share_out(lines, actor->card.awaited);
    }
}

/* A hand-over is heard as a loss and then a gain, and nobody in line gets the permit between. */
static bool hands_over(const struct stage *stage, int permit)
{
    for (int i = 0; i < stage->step_count; i++) {
        if (step_submits(&stage->steps[i]) && stage->steps[i].permit == permit) {
            return true;
        }
    }
    return false;
}

void permit_lines_hear(PermitLines *lines, struct actor *actor, const struct run_event *event)
{
    if (event->change > 0 && actor->line != NULL) {
        step_out(lines, actor);
    }
    if (event->lost) {
        card_hold(&actor->card, event->permit, -1);
        frame_sampler_change(lines->sampler,
                             &(struct change){CHANGE_LOST, .subject = event->permit});
    } else {
        count_held(lines, actor, event->permit, event->change);
        lines->of[event->permit].free -= event->change;
    }
    actor_put(lines->sampler, actor, actor->spot);
    if (event->change > 0 || !hands_over(event->stage, event->permit)) {
        share_out(lines, event->permit);
    }
}

void permit_lines_settle(PermitLines *lines)
{
    for (int i = 0; i < lines->scenario->permit_count; i++) {
        share_out(lines, i);
    }
}
