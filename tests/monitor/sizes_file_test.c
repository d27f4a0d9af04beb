/* Resizing from a watched file. */
#include "fixture.h"

#include <glib/gstdio.h>
#include <unistd.h>

static void write_file(const struct fixture *f, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(f->folder, name, NULL);
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static void watch(struct fixture *f)
{
    g_autofree char *path = g_build_filename(f->folder, "sizes.yaml", NULL);
    start_monitor(f, (lg_monitor_options){.sizes_file = path});
}

static void let_it_settle(struct fixture *f)
{
    g_string_truncate(f->log, 0);
    for (int check = 0; check < 3; check++) {
        pass(f, LG_MS(500));
    }
}

static void change(struct fixture *f, const char *text)
{
    write_file(f, "sizes.yaml", text);
    let_it_settle(f);
}

static void assert_sizes(lg_pool *pool, int32_t threads, int32_t max_threads, int32_t queue)
{
    lg_pool_sizes sizes = stats_of(pool).sizes;
    assert_int_equal(sizes.threads, threads);
    assert_int_equal(sizes.max_threads, max_threads);
    assert_int_equal(sizes.queue, queue);
}

static void keys_left_out_keep_the_values_of_the_program(void **state)
{
    struct fixture *f = *state;
    lg_pool *fixed = add_pool(f, "fixed", (lg_pool_sizes){4, 4, 100, 0});
    lg_pool *elastic = add_pool(f, "elastic", (lg_pool_sizes){2, 8, 10, 0});
    write_file(f, "sizes.yaml", "Pools: {fixed: {Threads: 2}, elastic: {threads: 16, queue: 0}}");
    watch(f);
    assert_sizes(fixed, 2, 2, 100);
    assert_sizes(elastic, 16, 16, LG_HAND_OFF);

    change(f, "pools: {fixed: {threads: 2}, elastic: {threads: 3}}");
    assert_sizes(elastic, 3, 8, 10);
    assert_string_equal(f->log->str, "resized pool 'elastic': threads 3, max_threads 8, queue 10, "
                                     "keep_alive 1 m\n");
}

static void bad_file_is_refused_whole_and_once(void **state)
{
    struct fixture *f = *state;
    lg_pool *first = add_pool(f, "a", (lg_pool_sizes){.threads = 1});
    add_pool_with(
        f, (lg_pool_options){.name = "b", .sizes = {.threads = 1}, .on_wait = LG_ON_WAIT_SUSPEND});
    write_file(f, "sizes.yaml", "pools: {a: {threads: 2}}");
    watch(f);

    const char *cases[][2] = {
        {"b: {threads: 0}", "'threads'"},
        {"b: {threds: 2}", "threds"},
        {"b: {threads: 2, on_wait: block}", "cannot change in a running pool"},
        {"b: {threads: 2, when_full: block}", "cannot change in a running pool"},
        {"b: {threads: 2, queue: 5}", "do not suit 'b'"},
        {"c: {threads: 2}", "no pool called 'c'"},
        {"b: ]", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("pools:\n  a: {threads: 9}\n  ", cases[i][0], NULL);
        change(f, text);
        assert_contains(f->log->str, "sizes.yaml:3:");
        assert_contains(f->log->str, cases[i][1]);
        assert_string_equal(strchr(f->log->str, '\n'), "\n");
        assert_sizes(first, 2, 2, LG_UNLIMITED);
    }
    assert_true(client_page_has(f->url, "/metrics", "\nlifeguard_sizes_file_refused 1\n"));
    change(f, "pools: {a: {threads: 3}}");
    assert_sizes(first, 3, 3, LG_UNLIMITED);
    assert_true(client_page_has(f->url, "/metrics", "\nlifeguard_sizes_file_refused 0\n"));
}

static void half_written_empty_and_missing_files_change_nothing(void **state)
{
    struct fixture *f = *state;
    lg_pool *pool = add_pool(f, "a", (lg_pool_sizes){.threads = 1});
    write_file(f, "sizes.yaml", "pools:\n  a:\n    threads: 8\n");
    watch(f);
    write_file(f, "sizes.yaml", "pools:\n  a:\n    threads: 1");
    pass(f, LG_MS(500));
    assert_sizes(pool, 8, 8, LG_UNLIMITED);
    change(f, "pools:\n  a:\n    threads: 16\n");
    assert_sizes(pool, 16, 16, LG_UNLIMITED);

    change(f, "");
    assert_contains(f->log->str, "the old sizes stay");
    g_autofree char *path = g_build_filename(f->folder, "sizes.yaml", NULL);
    assert_int_equal(unlink(path), 0);
    let_it_settle(f);
    assert_contains(f->log->str, "No such file");
    assert_sizes(pool, 16, 16, LG_UNLIMITED);
}

/* As the kubelet does: a new folder, and a link to it that is renamed over the old link. */
static void publish(const struct fixture *f, const char *version, const char *text)
{
    g_autofree char *folder = g_build_filename(f->folder, version, NULL);
    g_autofree char *name = g_build_filename(version, "sizes.yaml", NULL);
    g_autofree char *new_link = g_build_filename(f->folder, "..data_tmp", NULL);
    g_autofree char *link = g_build_filename(f->folder, "..data", NULL);
    assert_int_equal(g_mkdir(folder, 0700), 0);
    write_file(f, name, text);
    assert_int_equal(symlink(version, new_link), 0);
    assert_int_equal(rename(new_link, link), 0);
}

static void config_map_swap_frees_a_frozen_pool(void **state)
{
    struct fixture *f = *state;
    lg_pool *pool = add_pool(f, "web", (lg_pool_sizes){.threads = 1});
    g_autofree char *path = g_build_filename(f->folder, "sizes.yaml", NULL);
    publish(f, "..1", "pools: {web: {threads: 2}}");
    assert_int_equal(symlink("..data/sizes.yaml", path), 0);
    watch(f);
    freeze(f, pool);

    publish(f, "..2", "pools: {web: {threads: 3}}");
    let_it_settle(f);
    settle(pool);
    assert_int_equal(stats_of(pool).completed, 4);
}

static void pool_made_later_gets_its_sizes(void **state)
{
    struct fixture *f = *state;
    write_file(f, "sizes.yaml", "about: x\npools: {late: {threads: 7}, never: {threads: 1}}");
    watch(f);
    lg_pool *pool = add_pool(f, "late", (lg_pool_sizes){.threads = 1});
    pass(f, LG_SECONDS(2));
    assert_sizes(pool, 7, 7, LG_UNLIMITED);
    assert_contains(f->log->str, "no pool called 'never' so far");
    assert_lacks(f->log->str, "no pool called 'late'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(keys_left_out_keep_the_values_of_the_program),
        fixture_test(bad_file_is_refused_whole_and_once),
        fixture_test(half_written_empty_and_missing_files_change_nothing),
        fixture_test(config_map_swap_frees_a_frozen_pool),
        fixture_test(pool_made_later_gets_its_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
