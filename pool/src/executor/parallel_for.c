/* A parallel for: one child for each thread, which take pieces of the range in turn. */
#include "lifeguard/group.h"
#include "model/pool.h"

#define PIECES_PER_THREAD 8

struct loop {
    lg_range_fn run;
    void *arg;
    size_t count;
    size_t grain;
    size_t pieces;
    atomic_size_t next_piece;
};

static lg_result take_pieces(void *arg)
{
    struct loop *loop = arg;
    lg_result result = {0};
    size_t piece = 0;
    while (result.error == 0 && !lg_task_is_cancelled() &&
           (piece = atomic_fetch_add(&loop->next_piece, 1)) < loop->pieces) {
        size_t begin = piece * loop->grain;
        size_t left = loop->count - begin;
        result = loop->run(begin, begin + (left < loop->grain ? left : loop->grain), loop->arg);
    }
    return result;
}

lg_status lg_parallel_for_at(lg_pool *pool, size_t count, size_t grain, lg_range_fn run, void *arg,
                             lg_result *failure, const lg_site *site)
{
    lock_acquire(&pool->lock);
    size_t threads = (size_t)pool->options.sizes.threads;
    lock_release(&pool->lock);
    grain = grain != 0 ? grain : count / (threads * PIECES_PER_THREAD) + 1;
    struct loop loop = {run, arg, count, grain, count / grain + (count % grain != 0), 0};
    lg_group group;
    lg_group_begin_at(&group, pool, site);
    for (size_t i = 0; i < threads && i < loop.pieces; i++) {
        lg_group_spawn_at(&group, take_pieces, &loop, site);
    }
    lg_status status = lg_group_join(&group, failure);
    return status == LG_OK && loop.next_piece < loop.pieces ? LG_CANCELLED : status;
}
