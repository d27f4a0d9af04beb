/* Each thread's cache of spent futures. */
#include "spent.h"

#include "system/platform.h"

#include <stdlib.h>

#define MOST_SPENT 2048

/* Reuse would hide a future that is used after its release. */
// NOLINTNEXTLINE(bugprone-reserved-identifier): present only under AddressSanitizer
extern __attribute__((weak, visibility("default"))) void __asan_init(void);

struct spent {
    struct link *latest; /* chained through `next` */
    size_t room;         /* 0 in a thread that has never submitted, or is ending */
    bool is_set_up;
};

static _Thread_local struct spent spent_futures;

static void free_spent(void *arg)
{
    struct spent *spent = arg;
    spent->room = 0;
    while (spent->latest != NULL) {
        struct link *link = spent->latest;
        spent->latest = link->next;
        free(future_of(job_of(link)));
    }
}

/* Neither is inlined: a virtual thread must not keep a thread-local address. */
NOT_INLINED lg_future *spent_take(void)
{
    static struct thread_exit thread_exit = {.call = free_spent};
    struct spent *spent = &spent_futures;
    struct link *link = spent->latest;
    if (link != NULL) {
        spent->latest = link->next;
        spent->room++;
        return future_of(job_of(link));
    }
    if (!spent->is_set_up) {
        spent->is_set_up = true;
        spent->room =
            __asan_init == NULL && platform_at_thread_exit(&thread_exit, spent) ? MOST_SPENT : 0;
    }
    return platform_allocate(sizeof(lg_future));
}

NOT_INLINED void spent_keep(lg_future *future)
{
    struct spent *spent = &spent_futures;
    if (spent->room == 0) {
        free(future);
        return;
    }
    spent->room--;
    future->job.link.next = spent->latest;
    spent->latest = &future->job.link;
}
