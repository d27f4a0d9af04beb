/* A service with two pools, under the monitor. It takes 20 orders a second until SIGTERM or Ctrl-C,
 * then drains.
 *
 *     cc service.c $(pkg-config --cflags --libs lifeguard-monitor) -o monitored-service
 *     ./monitored-service 9464 sizes.yaml
 *     lifeguard top 9464
 */
#include <lifeguard/lifeguard.h>
#include <lifeguard/monitor.h>

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

struct service {
    lg_pool *orders;
    lg_pool *payments;
    atomic_ulong paid;
};

static lg_result charge(void *arg)
{
    (void)arg;
    return lg_sleep(LG_MS(100)) == LG_OK ? lg_value(NULL) : lg_error(1);
}

/* The payment has a pool of its own, so the orders that wait for it cannot starve it. */
static lg_result take_order(void *arg)
{
    struct service *service = arg;
    lg_future *payment = NULL;
    lg_status status = lg_submit(service->payments, charge, NULL, &payment);
    if (status == LG_OK) {
        status = lg_future_wait(payment, LG_FOREVER);
        lg_future_release(payment);
    }
    if (status != LG_OK) {
        return lg_error(status);
    }
    service->paid++;
    return lg_value(NULL);
}

static void add_metrics(lg_metrics *metrics, void *context)
{
    struct service *service = context;
    lg_metrics_family(metrics, "orders_paid_total", LG_METRIC_COUNTER, "Orders that were paid.");
    lg_metrics_sample(metrics, NULL, (double)service->paid);
}

static void take_orders_until_stopped(struct service *service, const sigset_t *stop)
{
    const struct timespec gap = {.tv_nsec = LG_MS(50)};
    while (sigtimedwait(stop, NULL, &gap) < 0) {
        lg_status status = lg_submit(service->orders, take_order, service, NULL);
        if (status != LG_OK && status != LG_REJECTED) { /* the monitor reports rejections */
            fprintf(stderr, "An order was lost: %s\n", lg_status_text(status));
        }
    }
}

static int serve(struct service *service, const lg_monitor_options *options, const sigset_t *stop)
{
    lg_monitor *monitor = NULL;
    lg_monitor_error error;
    if (lg_monitor_create(options, &monitor, &error) != LG_OK) {
        fprintf(stderr, "%s\n", error.text);
        return 2;
    }
    printf("Serving %s/metrics\n", lg_monitor_url(monitor));
    fflush(stdout);
    take_orders_until_stopped(service, stop);

    lg_monitor_set_draining(monitor, true);
    size_t left = 0;
    if (lg_pool_shutdown(service->orders, LG_SECONDS(10)) != LG_OK) {
        left = lg_pool_shutdown_now(service->orders, NULL, NULL);
    }
    printf("%lu orders paid, %zu left in the queue\n", service->paid, left);
    lg_monitor_destroy(monitor);
    return 0;
}

int main(int argc, char **argv)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGINT);
    sigaddset(&stop, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);

    struct service service = {0};
    const lg_pool_options orders = {.name = "orders", .sizes = {.threads = 4, .queue = 50}};
    const lg_pool_options payments = {.name = "payments", .sizes = {.threads = 4}};
    const lg_monitor_options monitor = {
        .address = argc > 1 ? argv[1] : "9464",
        .sizes_file = argc > 2 ? argv[2] : NULL,
        .labels = (const char *[]){"service=shop", NULL},
        .add_metrics = add_metrics,
        .context = &service,
    };
    int exit_status = 1;
    if (lg_pool_create(&orders, &service.orders) == LG_OK &&
        lg_pool_create(&payments, &service.payments) == LG_OK) {
        exit_status = serve(&service, &monitor, &stop);
    }
    lg_pool_destroy(service.orders);
    lg_pool_destroy(service.payments);
    return exit_status;
}
