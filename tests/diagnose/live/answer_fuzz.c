/* The agent's answer comes from another process, so any bytes must be safe to read and to judge. */
#include "analysis/analysis.h"
#include "live/history.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Look *parse(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    Look *look = look_parse(text);
    look->is_deep = true;
    return look;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) {
        return 0;
    }
    g_autoptr(Look) earlier = parse(data, size);
    Look *look = parse(data, size);
    look_follow(look, earlier);
    polling_follow(look, earlier);
    look->taken_ns += LG_SECONDS(1); /* so that its polls have lasted */
    g_autoptr(Reading) reading = reading_create(look, NULL, "fuzz");
    dump_diagnosis_free(dump_diagnosis_create(&(struct dump_pair){reading->dump, NULL}, NULL));
    g_free(report_create(reading));
    g_free(scenario_of_freeze(reading));
    PoolHistory *history = pool_history_create();
    g_autoptr(GHashTable) frozen = g_hash_table_new(NULL, NULL);
    foreign_snapshot_release(pool_history_add(history, reading, frozen, 1));
    pool_history_destroy(history);
    return 0;
}
