/* Tasks that start tasks, written once for every C and C++ pool. JdkNested.java has the same.
 * The file that includes this defines the calls in nested_peer.h, so that they can be inlined.
 *
 *   fib|tree|sort|queens|uneven|server WORKERS   prints milliseconds */
#pragma once

#include "nested_peer.h"
#include "sorting.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TREE_TASKS ((1 << 22) - 1)
#define SORTED 10000000
#define SORT_CUT_OFF 2048
#define QUEENS 12
#define UNEVEN_ROOTS 10000
#define UNEVEN_NODES 1124384
#define REQUESTS 20000

/* What a task is given, and what it found. */
struct part {
    uint64_t input;
    uint64_t output;
};

static uint64_t scramble(uint64_t value)
{
    value = (value + 1) * UINT64_C(0x9E3779B97F4A7C15);
    return value ^ (value >> 29);
}

static uint64_t churn(uint64_t value, int steps)
{
    for (int i = 0; i < steps; i++) {
        value = scramble(value);
    }
    return value;
}

static task_result fib(void *arg)
{
    struct part *self = (struct part *)arg;
    self->output = self->input;
    if (self->input >= 2) {
        struct part forked = {self->input - 1, 0};
        struct part called = {self->input - 2, 0};
        struct scope scope;
        scope_begin(&scope);
        scope_fork(&scope, fib, &forked);
        fib(&called);
        scope_join(&scope);
        self->output = forked.output + called.output;
    }
    return task_done();
}

static double fib_round(void)
{
    struct part top = {30, 0};
    int64_t start_ns = now_ns();
    peer_run(fib, &top);
    require(top.output == 832040, "fib's answer");
    return (double)(now_ns() - start_ns) / 1e6;
}

/* Numbered as in a heap. No task waits for another. */
static char visits[TREE_TASKS];

static task_result branch(void *arg)
{
    char *visit = (char *)arg;
    ++*visit;
    size_t left = 2 * (size_t)(visit - visits) + 1;
    if (left < TREE_TASKS) {
        peer_detach(branch, &visits[left]);
        peer_detach(branch, &visits[left + 1]);
    }
    return task_done();
}

static task_result plant(void *arg)
{
    peer_detach(branch, arg);
    return task_done();
}

static double tree_round(void)
{
    memset(visits, 0, sizeof visits);
    int64_t start_ns = now_ns();
    peer_run_detached(plant, visits);
    int64_t end_ns = now_ns();
    require(visits[0] == 1 && memcmp(visits, visits + 1, TREE_TASKS - 1) == 0, "the tree's visits");
    return (double)(end_ns - start_ns) / 1e6;
}

static task_result sort(void *arg)
{
    struct range range = *(struct range *)arg;
    if (range.last - range.first < SORT_CUT_OFF) {
        sort_serially(range);
        return task_done();
    }
    struct range lower = {range.first, partition(range)};
    struct range upper = {lower.last + 1, range.last};
    struct scope scope;
    scope_begin(&scope);
    scope_fork(&scope, sort, &lower);
    sort(&upper);
    scope_join(&scope);
    return task_done();
}

/* Each round has other numbers, since the first pivots decide how evenly the work splits. */
static double sort_round(void)
{
    static int32_t numbers[SORTED];
    static uint64_t seed;
    for (size_t i = 0; i < SORTED; i++) {
        numbers[i] = (int32_t)(churn(seed++, 2) >> 33);
    }
    struct range all = {numbers, &numbers[SORTED - 1]};
    int64_t start_ns = now_ns();
    peer_run(sort, &all);
    int64_t end_ns = now_ns();
    for (size_t i = 1; i < SORTED; i++) {
        require(numbers[i - 1] <= numbers[i], "the sort's order");
    }
    return (double)(end_ns - start_ns) / 1e6;
}

/* Forks a task for each part, and returns the sum of what they found. */
static uint64_t sum_of(task_fn run, struct part *parts, int count)
{
    struct scope scope;
    scope_begin(&scope);
    for (int i = 0; i < count; i++) {
        scope_fork(&scope, run, &parts[i]);
    }
    scope_join(&scope);
    uint64_t sum = 0;
    for (int i = 0; i < count; i++) {
        sum += parts[i].output;
    }
    return sum;
}

/* The input holds three masks of 16 bits: the columns and the two diagonals under attack. */
static task_result place_queen(void *arg)
{
    struct part *self = (struct part *)arg;
    const uint64_t row = (1U << QUEENS) - 1;
    uint64_t columns = self->input & row;
    uint64_t left = self->input >> 16 & row;
    uint64_t right = self->input >> 32;
    struct part parts[QUEENS];
    int count = 0;
    for (uint64_t safe = row & ~(columns | left | right); safe != 0; safe &= safe - 1) {
        uint64_t bit = safe & -safe;
        parts[count++].input = (columns | bit) | (left | bit) << 17 | (right | bit) >> 1 << 32;
    }
    self->output = count > 0 ? sum_of(place_queen, parts, count) : columns == row;
    return task_done();
}

static double queens_round(void)
{
    struct part top = {0, 0};
    int64_t start_ns = now_ns();
    peer_run(place_queen, &top);
    require(top.output == 14200, "the number of solutions");
    return (double)(now_ns() - start_ns) / 1e6;
}

/* A node has eight children or none, and just under one on average, so that a few subtrees hold
 * nearly all the work. */
static task_result count_nodes(void *arg)
{
    struct part *self = (struct part *)arg;
    uint64_t hash = churn(self->input, 50);
    self->output = 1;
    if ((hash >> 1) % 1000 < 124) {
        struct part parts[8];
        for (int i = 0; i < 8; i++) {
            parts[i].input = hash + (uint64_t)i;
        }
        self->output += sum_of(count_nodes, parts, 8);
    }
    return task_done();
}

/* The input is the first root times 65,536, plus how many there are. */
static task_result count_forest(void *arg)
{
    struct part *self = (struct part *)arg;
    uint64_t count = self->input & 0xFFFF;
    if (count == 1) {
        return count_nodes(self);
    }
    struct part halves[] = {{self->input - count + count / 2, 0},
                            {self->input + (count / 2 << 16) - count / 2, 0}};
    self->output = sum_of(count_forest, halves, 2);
    return task_done();
}

static double uneven_round(void)
{
    struct part top = {UNEVEN_ROOTS, 0};
    int64_t start_ns = now_ns();
    peer_run(count_forest, &top);
    require(top.output == UNEVEN_NODES, "the number of nodes");
    return (double)(now_ns() - start_ns) / 1e6;
}

static struct part requests[REQUESTS];

static task_result look_up(void *arg)
{
    struct part *self = (struct part *)arg;
    self->output = churn(self->input, 300) | 1;
    return task_done();
}

static task_result handle(void *arg)
{
    struct part *self = (struct part *)arg;
    struct part parts[9];
    for (int i = 0; i < 9; i++) {
        parts[i].input = self->input + (uint64_t)i;
    }
    self->output = sum_of(look_up, parts, 9);
    return task_done();
}

static task_result accept_requests(void *arg)
{
    (void)arg;
    for (size_t i = 0; i < REQUESTS; i++) {
        requests[i].input = i;
        requests[i].output = 0;
        peer_detach(handle, &requests[i]);
    }
    return task_done();
}

/* Requests come from outside the pool, and each fans out to nine tasks of under a microsecond. */
static double server_round(void)
{
    int64_t start_ns = now_ns();
    peer_run_detached(accept_requests, NULL);
    int64_t end_ns = now_ns();
    for (size_t i = 0; i < REQUESTS; i++) {
        require(requests[i].output % 2 == 1, "an answer to each request");
    }
    return (double)(end_ns - start_ns) / 1e6;
}

static int run_nested_workload(int argc, char **argv)
{
    static const struct {
        const char *name;
        double (*round)(void);
    } workloads[] = {{"fib", fib_round},       {"tree", tree_round},     {"sort", sort_round},
                     {"queens", queens_round}, {"uneven", uneven_round}, {"server", server_round}};
    for (size_t i = 0; argc == 3 && i < sizeof workloads / sizeof workloads[0]; i++) {
        if (strcmp(argv[1], workloads[i].name) == 0) {
            peer_start((int)strtol(argv[2], NULL, 10));
            printf("%g\n", median_of_rounds(workloads[i].round));
            return 0;
        }
    }
    require(false, "the workload's name");
    return 2;
}
