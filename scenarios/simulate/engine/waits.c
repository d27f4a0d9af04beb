/* A blocked task needs one other task, or any one of a group: the holders of a pool's threads, the
 * holders of a permit, or its own children. It is stuck if nothing that can move is in reach.
 *
 * The pool's detector applies the same rule but shares no code with this: it reads live threads
 * under locks and may not allocate, while this keeps its own graph up to date from events. Being
 * separate also lets the tests hold one against the other. */
#include "waits.h"

#define NO_MEMBERSHIP 0

/* A task's entry in one group. A group's entries form a circular list. */
struct membership {
    TaskId task;
    int32_t group;
    int32_t previous;
    int32_t next;
    int32_t next_of_task; /* the task's next membership, or the next unused one */
};

/* Tasks that can move are kept first, so a search usually ends at its first entry. From there it
 * goes backwards, to the tasks that blocked most recently. */
struct group {
    int32_t first;
    uint64_t parent_serial; /* of a family: its place in the model is used again */
    uint64_t visit;
};

struct member {
    int32_t memberships;
    uint64_t visit;
};

/* How far a search has come round a group. */
struct cursor {
    int32_t first;
    int32_t next;
};

/* The arrays grow as they are indexed, and start zeroed. */
struct waits {
    const Model *model;
    GArray *memberships;
    int32_t unused_membership;
    GArray *groups; /* pools, then permits, then families */
    GArray *members;
    GArray *suspects; /* these two are stacks, of the heights below */
    GArray *cursors;
    int32_t suspect_count;
    int32_t cursor_count;
    uint64_t visit;
};

#define ARRAY_OF(type) g_array_new(FALSE, TRUE, sizeof(type))

Waits *waits_create(const Model *model)
{
    Waits *waits = g_new(Waits, 1);
    *waits = (Waits){
        .model = model,
        .memberships = g_array_set_size(ARRAY_OF(struct membership), NO_MEMBERSHIP + 1),
        .groups = ARRAY_OF(struct group),
        .members = ARRAY_OF(struct member),
        .suspects = ARRAY_OF(TaskId),
        .cursors = ARRAY_OF(struct cursor),
    };
    return waits;
}

void waits_destroy(Waits *waits)
{
    if (waits != NULL) {
        g_array_unref(waits->memberships);
        g_array_unref(waits->groups);
        g_array_unref(waits->members);
        g_array_unref(waits->suspects);
        g_array_unref(waits->cursors);
        g_free(waits);
    }
}

static inline GArray *with_index(GArray *array, int32_t index)
{
    return (guint)index < array->len ? array : g_array_set_size(array, index + 1);
}

static struct membership *membership_at(const Waits *waits, int32_t index)
{
    return &g_array_index(waits->memberships, struct membership, index);
}

static struct group *group_at(Waits *waits, int32_t index)
{
    return &g_array_index(with_index(waits->groups, index), struct group, index);
}

static struct member *member_at(Waits *waits, TaskId id)
{
    return &g_array_index(with_index(waits->members, id), struct member, id);
}

static int32_t permit_group(const Waits *waits, int permit)
{
    return waits->model->scenario->pool_count + permit;
}

/* The model uses a family's slot again. The earlier parent's children then stay linked to each
 * other, but can no longer be reached from the group. */
static int32_t family_group(Waits *waits, ptrdiff_t family, uint64_t parent_serial)
{
    int32_t index = permit_group(waits, waits->model->scenario->permit_count) + (int32_t)family;
    struct group *group = group_at(waits, index);
    if (group->parent_serial != parent_serial) {
        *group = (struct group){NO_MEMBERSHIP, parent_serial, 0};
    }
    return index;
}

/* Keeping the graph */

static void join(Waits *waits, TaskId id, int32_t group_index)
{
    int32_t index = waits->unused_membership != NO_MEMBERSHIP ? waits->unused_membership
                                                              : (int32_t)waits->memberships->len;
    with_index(waits->memberships, index);
    struct membership *membership = membership_at(waits, index);
    struct member *member = member_at(waits, id);
    struct group *group = group_at(waits, group_index);
    waits->unused_membership = membership->next_of_task;
    *membership = (struct membership){id, group_index, index, index, member->memberships};
    member->memberships = index;
    if (group->first != NO_MEMBERSHIP) {
        membership->next = group->first;
        membership->previous = membership_at(waits, membership->next)->previous;
        membership_at(waits, membership->next)->previous =
            membership_at(waits, membership->previous)->next = index;
    }
    if (group->first == NO_MEMBERSHIP || status_is_movable(waits->model->tasks[id].status)) {
        group->first = index;
    }
}

static void leave_groups(Waits *waits, TaskId id)
{
    struct member *member = member_at(waits, id);
    while (member->memberships != NO_MEMBERSHIP) {
        int32_t index = member->memberships;
        struct membership *membership = membership_at(waits, index);
        struct group *group = group_at(waits, membership->group);
        membership_at(waits, membership->previous)->next = membership->next;
        membership_at(waits, membership->next)->previous = membership->previous;
        if (group->first == index) {
            group->first = membership->next != index ? membership->next : NO_MEMBERSHIP;
        }
        member->memberships = membership->next_of_task;
        membership->next_of_task = waits->unused_membership;
        waits->unused_membership = index;
    }
}

/* A host's thread counts as its guest's, who may have given it up. */
static bool holds_thread(const struct task *task)
{
    return task->pool != SCENARIO_NONE && !task->suspended && task->status >= TASK_RUNNING &&
           task->status < TASK_HOSTING;
}

static void join_groups(Waits *waits, TaskId id)
{
    const Model *model = waits->model;
    const struct task *task = &model->tasks[id];
    if (holds_thread(task)) {
        join(waits, id, task->pool);
    }
    for (int32_t at = task->holding; at >= 0; at = model->holdings[at].earlier) {
        join(waits, id, permit_group(waits, model->holdings[at].permit));
    }
    if (model_parent(model, id) != NO_TASK) {
        join(waits, id, family_group(waits, task->family, task->parent_serial));
    }
}

static void suspect(Waits *waits, TaskId id)
{
    if (id != NO_TASK) {
        int32_t top = waits->suspect_count++;
        g_array_index(with_index(waits->suspects, top), TaskId, top) = id;
    }
}

/* A task's groups are updated only when it stops running. That is enough: searches happen while no
 * task runs, and a stopped task's permits change only along with its status. */
static void change_status(Waits *waits, TaskId id)
{
    const Model *model = waits->model;
    const struct task *task = &model->tasks[id];
    leave_groups(waits, id);
    if (task->status >= TASK_ENDED) {
        TaskId parent = model_parent(model, id);
        if (parent != NO_TASK && model->tasks[parent].status == TASK_WAITING) {
            suspect(waits, parent);
        }
        suspect(waits, model->stages[task->stage].waiters.first);
    } else if (task->status != TASK_RUNNING) {
        join_groups(waits, id);
        suspect(waits,
                status_is_movable(task->status) || task->status == TASK_HOSTING ? NO_TASK : id);
    }
}

__attribute__((flatten)) void waits_observe(Waits *waits, const struct event *event)
{
    if (event->kind == EVENT_STATUS) {
        change_status(waits, event->task);
    } else if (event->kind == EVENT_LOST_PERMIT) {
        suspect(waits, waits->model->permits[event->resource].waiters.first);
    }
}

TaskId waits_next_suspect(Waits *waits)
{
    return waits->suspect_count > 0 ? g_array_index(waits->suspects, TaskId, --waits->suspect_count)
                                    : NO_TASK;
}

/* Searching it */

struct search {
    Waits *waits;
    struct ways_out ways_out;
    struct finding finding;
};

static void open_group(Waits *waits, int32_t index)
{
    struct group *group = group_at(waits, index);
    if (group->visit != waits->visit && group->first != NO_MEMBERSHIP) {
        int32_t top = waits->cursor_count++;
        g_array_index(with_index(waits->cursors, top), struct cursor, top) =
            (struct cursor){group->first, group->first};
    }
    group->visit = waits->visit;
}

/* From the latest group that has any left, or NO_TASK. */
static TaskId next_in_groups(Waits *waits)
{
    if (waits->cursor_count == 0) {
        return NO_TASK;
    }
    struct cursor *cursor = &g_array_index(waits->cursors, struct cursor, waits->cursor_count - 1);
    const struct membership *membership = membership_at(waits, cursor->next);
    cursor->next = membership->previous;
    waits->cursor_count -= cursor->next == cursor->first;
    return membership->task;
}

/* Returns the one task that this one needs, or else opens the group that it needs. */
static TaskId follow(Waits *waits, TaskId id)
{
    const Model *model = waits->model;
    const struct task *task = &model->tasks[id];
    const struct family *family = NULL;
    switch (task->status) {
    case TASK_QUEUED:
    case TASK_OFFERED:
        open_group(waits, task->pool);
        return NO_TASK;
    case TASK_ACQUIRING:
        open_group(waits, permit_group(waits, model_step(model, id)->permit));
        return NO_TASK;
    case TASK_WAITING:
        family = model_family(model, id, task->step);
        if (family == NULL) {
            return model->stages[model_step(model, id)->stage].once;
        }
        open_group(waits, family_group(waits, family - model->families, task->serial));
        return NO_TASK;
    case TASK_UNUSED:
    case TASK_DELAYED:
    case TASK_RUNNING:
    case TASK_WORKING:
    case TASK_SUBMITTING:
    case TASK_HOSTING:
    case TASK_ENDED:
    case TASK_DROPPED:
    case TASK_REJECTED:
        break;
    }
    return task->guest; /* none, for a `once` task that was dropped */
}

static bool is_way_out(struct search *search, TaskId id)
{
    const Model *model = search->waits->model;
    const struct task *task = &model->tasks[id];
    if (task->status == TASK_QUEUED) {
        const struct pool_spec *spec = &model->scenario->pools[task->pool].spec;
        bool could_grow =
            spec->queue != LG_UNLIMITED && model->pools[task->pool].threads < spec->max_threads;
        search->finding.could_grow |= could_grow;
        return could_grow && search->ways_out.growth;
    }
    if (model_allows(model, (struct move){MOVE_TIMEOUT, .subject = id})) {
        search->finding.verdict = VERDICT_STALL;
        return search->ways_out.timeouts;
    }
    return status_is_movable(task->status);
}

struct finding waits_search(Waits *waits, TaskId id, struct ways_out ways_out)
{
    const struct finding hope = {VERDICT_SAFE, false};
    enum task_status status = waits->model->tasks[id].status;
    if (status == TASK_UNUSED || status >= TASK_ENDED) {
        return hope;
    }
    struct search search = {waits, ways_out, {VERDICT_DEADLOCK, false}};
    waits->visit++;
    waits->cursor_count = 0;
    while (id != NO_TASK) {
        struct member *member = member_at(waits, id);
        bool is_new = member->visit != waits->visit;
        member->visit = waits->visit;
        if (is_new && is_way_out(&search, id)) {
            return hope;
        }
        id = is_new ? follow(waits, id) : NO_TASK;
        id = id != NO_TASK ? id : next_in_groups(waits);
    }
    return search.finding;
}

bool *waits_stuck_set(const Waits *waits)
{
    bool *is_stuck = g_new0(bool, waits->model->task_slots);
    for (guint id = 0; id < waits->members->len; id++) {
        is_stuck[id] = g_array_index(waits->members, struct member, id).visit == waits->visit;
    }
    return is_stuck;
}
