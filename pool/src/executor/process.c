/* What the library arranges once for the whole process. */
#include "process.h"

#include "fork.h"
#include "reports/last_words.h"
#include "system/signals.h"

/* Permits and promises need no pool, so this cannot wait for the first one. */
__attribute__((constructor)) static void prepare_at_load(void)
{
    /* A signal, and the end of any thread that has used the library, call into it. */
    platform_stay_loaded();
    pthread_atfork(fork_prepare, fork_resume_parent, fork_resume_child);
}

static bool is_in_a_pool(void)
{
    return actor_current()->pool != NULL;
}

static void install_handlers(void)
{
    signals_survive_broken_pipes(is_in_a_pool);
    signals_explain_faults(last_words_explain_fault);
}

void process_prepare_for_pools(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
}
