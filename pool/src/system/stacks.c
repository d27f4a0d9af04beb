/* Guarded stacks for virtual threads. */
#include "stacks.h"

#include "platform.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102 /* Linux 6.13 */
#endif

#define STACKS_PER_SLAB 64

struct slab {
    struct slab *next;
    char *pages;
};

static size_t in_whole_pages(size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return (bytes + page - 1) / page * page;
}

static size_t slab_bytes(const struct stacks *stacks)
{
    return STACKS_PER_SLAB * (stacks->guard_bytes + stacks->stack_bytes);
}

void stacks_init(struct stacks *stacks, size_t stack_bytes)
{
    *stacks = (struct stacks){
        .stack_bytes = in_whole_pages(stack_bytes),
        .guard_bytes = in_whole_pages(GUARD_BYTES),
    };
}

void stacks_destroy(struct stacks *stacks)
{
    while (stacks->slabs != NULL) {
        struct slab *slab = stacks->slabs;
        stacks->slabs = slab->next;
        munmap(slab->pages, slab_bytes(stacks));
        free(slab);
    }
    free(stacks->vacant);
}

/* Runs only while no stack is vacant, so there is nothing to copy. */
static bool widen_vacancies(struct stacks *stacks)
{
    size_t needed = stacks->total + STACKS_PER_SLAB;
    if (needed <= stacks->vacant_room) {
        return true;
    }
    void **wider = platform_allocate(2 * needed * sizeof *wider);
    if (wider == NULL) {
        return false;
    }
    free(stacks->vacant);
    stacks->vacant = wider;
    stacks->vacant_room = 2 * needed;
    return true;
}

static bool add_slab(struct stacks *stacks)
{
    struct slab *slab = widen_vacancies(stacks) ? platform_allocate(sizeof *slab) : NULL;
    char *pages = slab == NULL ? NULL : platform_map_pages(slab_bytes(stacks));
    if (pages == NULL) {
        free(slab);
        return false;
    }
    /* A huge page would make the first touch of one stack pay for fifteen. */
    madvise(pages, slab_bytes(stacks), MADV_NOHUGEPAGE);
    *slab = (struct slab){.next = stacks->slabs, .pages = pages};
    stacks->slabs = slab;
    stacks->uncut = STACKS_PER_SLAB;
    stacks->total += STACKS_PER_SLAB;
    return true;
}

/* Older kernels need a mapping for each guard, and so hold only about 32,000 stacks. */
static bool install_guard(char *guard, size_t bytes)
{
    return madvise(guard, bytes, MADV_GUARD_INSTALL) == 0 ||
           (errno == EINVAL && mprotect(guard, bytes, PROT_NONE) == 0);
}

void *stacks_take(struct stacks *stacks)
{
    if (stacks->vacant_count > 0) {
        return stacks->vacant[--stacks->vacant_count];
    }
    if (stacks->uncut == 0 && !add_slab(stacks)) {
        return NULL;
    }
    size_t offset = (stacks->uncut - 1) * (stacks->guard_bytes + stacks->stack_bytes);
    char *guard = stacks->slabs->pages + offset;
    if (!install_guard(guard, stacks->guard_bytes)) {
        return NULL;
    }
    stacks->uncut--;
    return guard + stacks->guard_bytes;
}

void stacks_give_back(struct stacks *stacks, void *stack)
{
    madvise(stack, stacks->stack_bytes, MADV_DONTNEED);
    stacks->vacant[stacks->vacant_count++] = stack;
}
