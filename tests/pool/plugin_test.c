/* The library inside a plugin. */
#include "lifeguard/status.h"
#include "support/test.h"

#include <dlfcn.h>
#include <pthread.h>

static void *load_use_and_close(void *status)
{
    void *plugin = dlopen(PLUGIN, RTLD_NOW);
    if (plugin != NULL) {
        *(lg_status *)status = ((lg_status(*)(void))dlsym(plugin, "plugin_work"))();
        dlclose(plugin);
    }
    return NULL;
}

static void thread_can_end_after_closing_the_plugin(void **state)
{
    (void)state;
    lg_status status = LG_PENDING;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, load_use_and_close, &status), 0);
    pthread_join(thread, NULL);
    assert_int_equal(status, LG_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(thread_can_end_after_closing_the_plugin)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
