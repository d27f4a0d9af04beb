/* The queue and the timer wheel against plain arrays, the lock, and CPU quotas on made-up file
 * systems. */
#include "model/queue.h"
#include "model/wheel.h"
#include "support/scratch.h"
#include "support/test.h"
#include "system/cpu_count.h"
#include "system/lock.h"

#include <glib.h>
#include <pthread.h>

#define ENTRIES 6000

static struct job jobs[ENTRIES];

static void push_some(struct queue *queue, GQueue *expected, int *next, GRand *random)
{
    for (int left = g_rand_int_range(random, 0, 700); left > 0 && *next < ENTRIES; left--) {
        int stamp = (*next)++;
        jobs[stamp] = (struct job){.time_ns = stamp};
        if (g_rand_int_range(random, 0, 8) == 0) {
            queue_push_job(queue, &jobs[stamp]);
        } else {
            assert_true(queue_push_slot(queue, &(struct slot){0}, stamp));
        }
        g_queue_push_tail(expected, GINT_TO_POINTER(stamp));
    }
    int cancelled = g_rand_int_range(random, 0, *next + 1) % ENTRIES;
    if (cancelled < *next && link_is_listed(&jobs[cancelled].link)) {
        queue_remove_job(queue, &jobs[cancelled]);
        g_queue_remove(expected, GINT_TO_POINTER(cancelled));
    }
}

static void pop_some(struct queue *queue, GQueue *expected, GRand *random)
{
    queue_refill(queue);
    queue_trim(queue);
    for (int left = g_rand_int_range(random, 0, 600); left > 0 && expected->length > 0; left--) {
        guint skipped = g_rand_int(random) % expected->length;
        assert_int_equal(queue_time_at(queue, skipped), g_queue_peek_nth(expected, skipped));
        struct slot slot = {0};
        struct job *job = queue_next_job(queue);
        if (job != NULL) {
            queue_remove_job(queue, job);
        } else {
            assert_true(queue_pop_slot(queue, &slot));
        }
        assert_int_equal(job != NULL ? job->time_ns : slot.queued_ns, g_queue_pop_head(expected));
    }
}

static void queue_keeps_order_across_segments_and_removals(void **state)
{
    (void)state;
    for (guint32 seed = 1; seed <= 5; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        GQueue expected = G_QUEUE_INIT;
        struct queue queue;
        queue_init(&queue);
        for (int next = 0; next < ENTRIES || expected.length > 0;) {
            push_some(&queue, &expected, &next, random);
            pop_some(&queue, &expected, random);
            assert_int_equal(queue_length(&queue), expected.length);
        }
        queue_destroy(&queue);
    }
}

/* The first of the earliest, as a stable sort would give. */
static struct job *earliest_listed(int count)
{
    struct job *earliest = NULL;
    for (int i = 0; i < count; i++) {
        if (link_is_listed(&jobs[i].link) &&
            (earliest == NULL || jobs[i].time_ns < earliest->time_ns)) {
            earliest = &jobs[i];
        }
    }
    return earliest;
}

static void assert_pops_what_is_due(struct wheel *wheel, int count, int64_t now_ns)
{
    for (;;) {
        struct job *earliest = earliest_listed(count);
        assert_true(wheel_earliest_ns(wheel) <=
                    (earliest == NULL ? LG_FOREVER : earliest->time_ns));
        earliest = earliest != NULL && earliest->time_ns <= now_ns ? earliest : NULL;
        assert_ptr_equal(wheel_pop_due(wheel, now_ns), earliest);
        if (earliest == NULL) {
            return;
        }
    }
}

static void wheel_is_a_stable_sort_at_every_scale(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree struct wheel *wheel = g_new0(struct wheel, 1);
    const int count = 2000;
    int64_t now_ns = 0;
    for (int i = 0; i < count; i++) {
        int64_t delay_ns = (int64_t)g_rand_int_range(random, 1, 9)
                           << g_rand_int_range(random, 0, 58);
        jobs[i] = (struct job){.time_ns = now_ns + delay_ns};
        wheel_add(wheel, &jobs[i]);
        struct job *cancelled = &jobs[g_rand_int_range(random, 0, i + 1)];
        if (i % 3 == 0 && link_is_listed(&cancelled->link)) {
            link_remove(&cancelled->link);
        }
        if (i % 20 == 0) {
            now_ns += INT64_C(1) << g_rand_int_range(random, 0, 40);
            assert_pops_what_is_due(wheel, i + 1, now_ns);
        }
    }
    assert_pops_what_is_due(wheel, count, LG_FOREVER);
}

/* `files` is paths and contents by turns, and ends with NULL. */
static int32_t quota_among(const char *const *files)
{
    const char *root = scratch_folder();
    for (; *files != NULL; files += 2) {
        g_autofree char *path = g_build_filename(root, files[0], NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
        assert_true(g_file_set_contents_full(path, files[1], -1, 0, 0600, NULL));
    }
    return cpu_quota(root);
}

#define V2_MOUNT "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n"

static void v2_quota_is_the_tightest_ancestor_rounded_up(void **state)
{
    (void)state;
    const char *const files[] = {
        "proc/self/mountinfo",
        V2_MOUNT,
        "proc/self/cgroup",
        "0::/pod/app\n",
        "sys/fs/cgroup/pod/cpu.max",
        "250000 100000\n",
        "sys/fs/cgroup/pod/app/cpu.max",
        "max 100000\n",
        NULL,
    };
    assert_int_equal(quota_among(files), 3);
}

static void v1_quota_is_found_under_a_mount_of_the_container_alone(void **state)
{
    (void)state;
    const char *const files[] = {
        "proc/self/mountinfo",
        ("31 23 0:27 /docker/a /cg/set rw - cgroup cgroup rw,cpuset\n"
         "32 23 0:28 /docker/a /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"),
        "proc/self/cgroup",
        "5:cpuset:/docker/a/other\n4:cpu,cpuacct:/docker/a/web\n",
        "cg/cpu/cpu.cfs_quota_us",
        "-1\n",
        "cg/cpu/cpu.cfs_period_us",
        "100000\n",
        "cg/cpu/web/cpu.cfs_quota_us",
        "50000\n",
        "cg/cpu/web/cpu.cfs_period_us",
        "100000\n",
        NULL,
    };
    assert_int_equal(quota_among(files), 1);
}

static void no_quota_is_no_limit(void **state)
{
    (void)state;
    const char *const files[] = {"proc/self/mountinfo", V2_MOUNT, "proc/self/cgroup", "0::/\n",
                                 NULL};
    assert_int_equal(quota_among(files), INT32_MAX);
}

#define CONTENDERS 50
static struct lock lock;
static int lock_holders_so_far; /* lock */

static void *count_under_lock(void *arg)
{
    lock_acquire(&lock);
    lock_holders_so_far++;
    lock_release(&lock);
    return arg;
}

static void threads_that_wait_long_for_a_lock_line_up_and_each_gets_it(void **state)
{
    (void)state;
    pthread_t threads[CONTENDERS];
    lock_acquire(&lock);
    for (int i = 0; i < CONTENDERS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, count_under_lock, NULL), 0);
    }
    for (unsigned attempt = 0; lock.in_line < CONTENDERS; attempt++) {
        back_off(attempt);
    }
    assert_int_equal(lock_holders_so_far, 0);
    lock_release(&lock);
    for (int i = 0; i < CONTENDERS; i++) {
        pthread_join(threads[i], NULL);
    }
    assert_int_equal(lock_holders_so_far, CONTENDERS);
    assert_int_equal(lock.in_line, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_that_wait_long_for_a_lock_line_up_and_each_gets_it),
        cmocka_unit_test(queue_keeps_order_across_segments_and_removals),
        cmocka_unit_test(wheel_is_a_stable_sort_at_every_scale),
        cmocka_unit_test(v2_quota_is_the_tightest_ancestor_rounded_up),
        cmocka_unit_test(v1_quota_is_found_under_a_mount_of_the_container_alone),
        cmocka_unit_test(no_quota_is_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
