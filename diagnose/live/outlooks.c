/* Follows each wait to what would end it, and finds the threads from which nothing that can move is
 * reachable. docs/jvm-agent.md argues why that is a proof. */
#include "analysis/analysis.h"
#include "graph.h"
#include "reading.h"

#include <string.h>

#define MIGHT_HAPPEN (VIEW_PROOF | VIEW_STALL)

struct builder {
    Reading *reading;
    Graph *graph;
    GHashTable *known;  /* the awaited objects */
    GPtrArray *pending; /* the same, in the order in which they were met */
    bool is_permit_awaited;
};

static void moves_with_each(Graph *graph, const void *thing, const GPtrArray *others,
                            unsigned views)
{
    for (unsigned i = 0; others != NULL && i < others->len; i++) {
        graph_moves_with(graph, thing, others->pdata[i], views);
    }
}

static void meet(struct builder *builder, const struct object *object)
{
    if (g_hash_table_add(builder->known, (void *)object)) {
        g_ptr_array_add(builder->pending, (void *)object);
    }
}

/* A timer, a queued task or a thread that refers to a future may cancel or run it, and may
 * interrupt a thread. */
static void add_rescues(struct builder *builder, const void *thing, const struct object *object)
{
    const struct place *place = place_of(builder->reading->places, object);
    bool is_timed = place->has_timer || object_has(object, "delegateRef");
    graph_moves(builder->graph, thing, is_timed ? VIEW_PROOF : 0);
    moves_with_each(builder->graph, thing, place->held_in, VIEW_PROOF);
    moves_with_each(builder->graph, thing, place->given_to, VIEW_PROOF);
}

static void add_awaited(struct builder *builder, const struct object *object)
{
    Graph *graph = builder->graph;
    struct needs needs = future_needs(builder->reading->places, object);
    add_rescues(builder, object, object);
    if (needs.kind == NEEDS_NOTHING) {
        graph_moves(graph, object, VIEW_ALL);
    } else if (needs.kind == NEEDS_UNKNOWN) {
        /* Whoever can reach a promise or a latch is the likeliest to complete it. */
        const struct place *place = place_of(builder->reading->places, object);
        graph_moves(graph, object, MIGHT_HAPPEN);
        moves_with_each(graph, object, place->held_in, VIEW_DOUBT);
        moves_with_each(graph, object, place->on_stacks, VIEW_DOUBT);
    } else if (needs.thread != NULL) {
        graph_moves_with(graph, object, needs.thread, VIEW_ALL);
    }
    moves_with_each(graph, object, needs.pools, VIEW_ALL);
    for (unsigned i = 0; needs.futures != NULL && i < needs.futures->len; i++) {
        meet(builder, needs.futures->pdata[i]);
        if (needs.kind == NEEDS_ALL) {
            graph_requires(graph, object, needs.futures->pdata[i]);
        } else {
            graph_moves_with(graph, object, needs.futures->pdata[i], VIEW_ALL);
        }
    }
    g_clear_pointer(&needs.futures, g_ptr_array_unref);
}

static void add_pool(Graph *graph, const struct executor *pool)
{
    const bool is_all_seen = pool->workers->len == (unsigned)pool->threads;
    bool moves = pool->adds_thread || pool->workers->len == 0;
    graph_moves(graph, pool, moves ? VIEW_ALL : is_all_seen ? 0 : MIGHT_HAPPEN);
    moves_with_each(graph, pool, pool->workers, VIEW_ALL);
}

/* Its threads may not all have been seen, so it allows no proof. With none in sight, it waits for
 * a thread of the pool in which its own task is queued. */
static void add_other_executor(const struct builder *builder, const struct executor *executor)
{
    const GPtrArray *movers = executor->workers->len > 0
                                  ? executor->workers
                                  : place_of(builder->reading->places, executor->object)->held_in;
    graph_moves(builder->graph, executor, VIEW_PROOF);
    bool has_mover = false;
    for (unsigned i = 0; movers != NULL && i < movers->len; i++) {
        has_mover |= movers->pdata[i] != executor;
    }
    graph_moves(builder->graph, executor, has_mover ? 0 : VIEW_ALL);
    moves_with_each(builder->graph, executor, movers, VIEW_ALL);
}

static const struct executor *pool_awaited_for_room(const Reading *reading,
                                                    const struct object *blocker)
{
    for (unsigned i = 0; i < reading->executors->len; i++) {
        const struct executor *pool = reading->executors->pdata[i];
        if (object_get(pool->queue, "notFull") == blocker &&
            pool->sizes.queued == pool->sizes.queue) {
            return pool;
        }
    }
    return NULL;
}

/* Only the stack says which thread, and on JDK 11 which ForkJoinTask, is being joined. */
static const struct object *joined_object(const Look *look, const struct look_thread *raw)
{
    for (unsigned i = 0; raw->locals != NULL && i < raw->locals->len; i++) {
        const struct local *local = &g_array_index(raw->locals, struct local, i);
        const struct object *object = look_object(look, local->id);
        if (object_is(object, OBJECT_THREAD) &&
            g_str_has_prefix(local->frame, "java.lang.Thread.join(")) {
            return object;
        }
        if (object_is(object, OBJECT_FORK_JOIN_TASK) &&
            g_str_has_prefix(local->frame, "java.util.concurrent.ForkJoinTask.") &&
            (strstr(local->frame, ".internalWait(") != NULL ||
             strstr(local->frame, "AwaitDone(") != NULL)) {
            return object;
        }
    }
    return NULL;
}

static void find_wait(const Reading *reading, struct seen_thread *seen)
{
    const struct object *blocker = object_get(seen->raw->object, "parkBlocker");
    if (seen->thread->await_kind != AWAIT_PARKED) {
        blocker = joined_object(reading->look, seen->raw);
    }
    if (object_is(blocker, OBJECT_SIGNALLER)) {
        seen->wait.object = place_of(reading->places, blocker)->signalled_by;
    } else if (object_is(blocker, OBJECT_THREAD) && seen->thread->await_kind != AWAIT_PARKED) {
        seen->wait.joins_itself = blocker == seen->raw->object;
        seen->wait.on_thread = seen->wait.joins_itself ? NULL : blocker->thread;
    } else if (blocker != NULL && blocker->kind >= OBJECT_FUTURE_TASK) {
        seen->wait.object = blocker;
    } else if (blocker != NULL) {
        seen->wait.on_pool = pool_awaited_for_room(reading, blocker);
    }
}

/* A thread of its own that is in I/O is most likely a listener at rest, and so is a main thread. */
static bool is_at_work(const struct thread *thread)
{
    return thread->site != NULL && !g_str_equal(thread->name, "main") &&
           (thread->activity == JVM_RUNNING || thread->activity == JVM_SLEEPING ||
            (thread->activity == JVM_IN_IO && thread->pool_kind != JVM_NO_POOL));
}

bool thread_has_connection(const Look *look, const struct look_thread *raw)
{
    for (unsigned i = 0; raw->locals != NULL && i < raw->locals->len; i++) {
        if (object_is(look_object(look, g_array_index(raw->locals, struct local, i).id),
                      OBJECT_CONNECTION)) {
            return true;
        }
    }
    return false;
}

/* Permits record no owner, so a thread that is in the method which waits for one is taken for an
 * owner. That method may only wrap the wait, so its caller counts too, among like-named threads.
 * Each is a node of the graph, by its name as the dump keeps it. */
static void link_by_methods(struct builder *builder, const struct seen_thread *seen)
{
    struct dump *dump = builder->reading->dump;
    const bool waits = seen->thread->activity == JVM_ON_PERMIT;
    uint32_t number = 0;
    g_autofree char *family = thread_name_stem(seen->raw->name, &number);
    g_autoptr(GString) name = g_string_new(NULL);
    unsigned methods = 0;
    for (unsigned depth = 0; depth < seen->thread->frame_count && !(waits && methods == 2);
         depth++) {
        const struct frame *frame = thread_frame(dump, seen->thread, depth);
        if (frame->pattern != NULL) {
            continue;
        }
        const struct span method = span_until(span_of(frame->text), '(');
        g_string_printf(name, "%s %.*s", family, (int)method.length, method.text);
        const char *anywhere = dump_intern(dump, method);
        const char *in_family = dump_intern(dump, span_of(name->str));
        if (waits) {
            graph_moves_with(builder->graph, seen->raw, methods == 0 ? anywhere : in_family,
                             VIEW_DOUBT);
        } else {
            graph_moves_with(builder->graph, anywhere, seen->raw, VIEW_DOUBT);
            graph_moves_with(builder->graph, in_family, seen->raw, VIEW_DOUBT);
        }
        methods++;
    }
}

/* Stands in the graph for every connection pool. */
static const char connections;

/* A bare condition may be a future of the application's own making. Consumers rest on a queue or
 * in a timed Object.wait all day, unless their producer is stuck in line behind them. */
static bool may_starve_on_input(const struct builder *builder, const struct seen_thread *seen)
{
    const struct executor *pool = seen->raw->executor;
    const struct thread *thread = seen->thread;
    if (pool == NULL || pool->sizes.queued <= pool->delayed || thread->site == NULL) {
        return false;
    }
    if (thread->is_timed) {
        return thread->activity == JVM_ON_CONDITION && !builder->reading->is_anyone_at_work &&
               thread_has_frame(seen->raw, "java.lang.Object.wait");
    }
    return thread->activity == JVM_ON_CONDITION ||
           (thread->activity == JVM_ON_INPUT && !builder->reading->is_anyone_at_work);
}

static void add_unfollowed(struct builder *builder, struct seen_thread *seen)
{
    const enum jvm_activity activity = seen->thread->activity;
    const enum blind_poll poll = polling_judge(builder->reading, seen);
    builder->reading->has_blind_polls |= poll == POLL_IS_UNCLEAR;
    seen->wait.is_polled = poll == POLL_IS_SUSPECT;
    bool is_in_doubt = seen->wait.is_polled || seen->raw->is_abandoned || seen->is_stranded ||
                       activity_awaits_work(activity) || may_starve_on_input(builder, seen) ||
                       thread_awaits_unnamed_class(builder->reading->dump, seen->thread);
    graph_moves(builder->graph, seen->raw, is_in_doubt ? MIGHT_HAPPEN : VIEW_ALL);
    if (activity == JVM_ON_CONNECTION) {
        graph_moves_with(builder->graph, seen->raw, &connections, VIEW_DOUBT);
    }
}

static void add_thread(struct builder *builder, struct seen_thread *seen)
{
    Graph *graph = builder->graph;
    const struct look_thread *raw = seen->raw;
    const struct thread *thread = seen->thread;
    const bool is_asleep = (raw->state & (STATE_UNTIMED | STATE_TIMED)) != 0;
    if (is_asleep && !seen->wait.is_for_lock) {
        seen->wait = (struct wait){0};
        find_wait(builder->reading, seen);
    }
    const struct object *polled = polling_find_object(builder->reading, seen);
    const struct object *owner = object_get(polled, "exclusiveOwnerThread");
    if (owner != NULL && owner->thread != NULL) {
        seen->wait = (struct wait){.on_thread = owner->thread, .is_polled = true};
    } else if (polled != NULL) {
        seen->wait = (struct wait){.object = polled, .is_polled = true};
    }
    const struct wait *wait = &seen->wait;
    const void *awaited = wait->on_thread != NULL ? (const void *)wait->on_thread
                          : wait->on_pool != NULL ? (const void *)wait->on_pool
                                                  : (const void *)wait->object;
    if (awaited != NULL) {
        graph_moves_with(graph, raw, awaited, VIEW_ALL);
        add_rescues(builder, raw, raw->object);
    } else {
        add_unfollowed(builder, seen);
    }
    if (wait->object != NULL) {
        meet(builder, wait->object);
    }
    /* A monitor's waiter wakes now and then, but the JVM's dump showed it blocked. */
    bool is_on_monitor = wait->is_for_lock && thread->await_kind != AWAIT_PARKED;
    bool sleeps_for_good = (raw->state & (STATE_UNTIMED | STATE_INTERRUPTED)) == STATE_UNTIMED;
    if (seen->is_new || wait->is_polled ||
        (!is_on_monitor && !(sleeps_for_good && raw->is_still))) {
        graph_moves(graph, raw, VIEW_PROOF);
    }
    if (builder->is_permit_awaited && thread->activity != JVM_IDLE) {
        link_by_methods(builder, seen);
    }
    if (thread_has_connection(builder->reading->look, raw)) {
        graph_moves_with(graph, &connections, raw, VIEW_DOUBT);
    }
}

/* Goes down a frozen chain of futures to the task at its root. */
static void find_root(const struct builder *builder, struct wait *wait)
{
    const struct places *places = builder->reading->places;
    const struct object *future = wait->object;
    for (unsigned steps = 0; future != NULL && steps < builder->pending->len; steps++) {
        struct needs needs = future_needs(places, future);
        wait->on_thread = needs.thread;
        wait->on_pool = needs.pools != NULL ? needs.pools->pdata[0] : NULL;
        wait->task = needs.pools != NULL ? place_of(places, future)->queued_as : future;
        future = NULL;
        for (unsigned i = 0; needs.futures != NULL && i < needs.futures->len && !future; i++) {
            if (!graph_can_move(builder->graph, needs.futures->pdata[i], VIEW_STALL)) {
                future = needs.futures->pdata[i];
            }
        }
        g_clear_pointer(&needs.futures, g_ptr_array_unref);
    }
}

static void conclude(const struct builder *builder, struct seen_thread *seen)
{
    const Graph *graph = builder->graph;
    struct thread *thread = seen->thread;
    thread->outlook = !graph_can_move(graph, seen->raw, VIEW_PROOF)   ? OUTLOOK_FROZEN
                      : !graph_can_move(graph, seen->raw, VIEW_STALL) ? OUTLOOK_STALLED
                      : !graph_can_move(graph, seen->raw, VIEW_DOUBT) ? OUTLOOK_IN_DOUBT
                                                                      : OUTLOOK_MOVES;
    builder->reading->frozen += thread->outlook == OUTLOOK_FROZEN;
    if (thread->outlook >= OUTLOOK_IN_DOUBT && seen->wait.object != NULL) {
        find_root(builder, &seen->wait);
    }
    if (seen->wait.is_polled && thread->outlook >= OUTLOOK_IN_DOUBT) {
        thread->activity = seen->raw->poll == POLLS_LOCK ? JVM_ON_LOCK : JVM_ON_FUTURE;
        thread->is_polling = thread->is_timed = true;
    }
    thread->is_wait_followed = seen->wait.on_thread != NULL || seen->wait.on_pool != NULL;
}

void outlooks_find(Reading *reading)
{
    g_autoptr(Graph) graph = graph_create();
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    struct builder builder = {reading, graph, known, pending, false};
    const unsigned count = reading->look->threads->len;
    reading->frozen = 0;
    for (unsigned i = 0; i < count; i++) {
        reading->is_anyone_at_work |= is_at_work(reading->threads[i].thread) &&
                                      !polling_has_lasted(reading->look, reading->threads[i].raw);
        builder.is_permit_awaited |= reading->threads[i].thread->activity == JVM_ON_PERMIT;
    }
    for (unsigned i = 0; i < count; i++) {
        add_thread(&builder, &reading->threads[i]);
    }
    for (unsigned i = 0; i < reading->executors->len; i++) {
        add_pool(graph, reading->executors->pdata[i]);
    }
    for (unsigned i = 0; i < reading->other_executors->len; i++) {
        add_other_executor(&builder, reading->other_executors->pdata[i]);
    }
    for (unsigned i = 0; i < pending->len; i++) {
        add_awaited(&builder, pending->pdata[i]);
    }
    graph_solve(graph);
    for (unsigned i = 0; i < count; i++) {
        conclude(&builder, &reading->threads[i]);
    }
}
