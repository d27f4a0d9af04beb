/* Any bytes as a scenario. */
#include "model/model.h"

#define MAX_MOVES 200

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The rules must be able to play whatever the reader lets through. */
static void play(const Scenario *scenario, guint32 seed)
{
    g_autoptr(Model) model = model_create(scenario);
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(struct move));
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    model_list_moves(model, moves);
    for (int i = 0; i < MAX_MOVES && moves->len > 0; i++) {
        int choice = g_rand_int_range(random, 0, (int)moves->len);
        model_apply(model, g_array_index(moves, struct move, choice));
        model_list_moves(model, moves);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = size > 0 ? (const char *)data : "";
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = scenario_parse(text, size, "fuzz.yaml", NULL, &error);
    g_assert((scenario == NULL) == (error != NULL));
    if (scenario == NULL) {
        g_assert(g_str_has_prefix(error->message, "fuzz.yaml:"));
        return 0;
    }
    g_autoptr(Scenario) copy = scenario_copy(scenario);
    play(copy, (guint32)size);
    return 0;
}
