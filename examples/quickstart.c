/* Squares four numbers on a pool.
 * Build: cc quickstart.c $(pkg-config --cflags --libs lifeguard) */
#include <lifeguard/lifeguard.h>
#include <stdio.h>

static lg_result square(void *arg)
{
    long *number = arg;
    *number *= *number;
    return lg_value(number);
}

int main(void)
{
    long numbers[] = {1, 2, 3, 4};
    lg_future *futures[4] = {NULL};
    lg_pool *pool = NULL;

    lg_status status = lg_pool_create(&(lg_pool_options){.name = "squares"}, &pool);
    for (int i = 0; i < 4 && status == LG_OK; i++) {
        status = lg_submit(pool, square, &numbers[i], &futures[i]);
    }
    if (status == LG_OK) {
        status = lg_future_wait_all(futures, 4, LG_SECONDS(5));
    }
    for (int i = 0; i < 4; i++) {
        if (status == LG_OK) {
            printf("%ld\n", *(long *)lg_future_result(futures[i]).value);
        }
        lg_future_release(futures[i]);
    }
    lg_pool_destroy(pool);

    if (status != LG_OK) {
        fprintf(stderr, "quickstart: %s\n", lg_status_text(status));
    }
    return status != LG_OK;
}
