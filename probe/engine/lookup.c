/* Name lookups that can be abandoned. */
#include "lookup.h"

#include "base/background.h"
#include "base/duration.h"
#include "resources.h"

#include <errno.h>
#include <lifeguard/clock.h>
#include <netdb.h>
#include <stdatomic.h>

#define MAX_THREADS 1024
#define KEEP_NS (30 * NS_PER_S)

struct lookup {
    char *name;
    struct resolver resolver;
    int64_t created_ns;
    atomic_bool is_started;
    _Atomic enum lookup_state state;
    GString *answer; /* the looking thread's until `state` changes, and then fixed */
    int holders;     /* lock */
    bool has_thread; /* lock */
};

/* It outlives every engine, as an abandoned lookup may. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int thread_count; /* lock */

static int resolve_by_system(const char *name, GString *addresses)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_ADDRCONFIG};
    struct addrinfo *found = NULL;
    errno = 0;
    int failure = getaddrinfo(name, NULL, &hints, &found);
    if (failure != 0) {
        /* Out of descriptors, glibc may say that the name does not exist. */
        return is_shortage(errno) || descriptors_exhausted() ? EAI_MEMORY : failure;
    }
    for (const struct addrinfo *at = found; at != NULL; at = at->ai_next) {
        char text[INET6_ADDRSTRLEN];
        if (getnameinfo(at->ai_addr, at->ai_addrlen, text, sizeof text, NULL, 0, NI_NUMERICHOST) ==
            0) {
            g_string_append_printf(addresses, "%s%s", addresses->len > 0 ? "," : "", text);
        }
    }
    freeaddrinfo(found);
    return addresses->len > 0 ? 0 : EAI_NODATA;
}

struct lookup *lookup_create(const char *name, const struct resolver *resolver)
{
    struct lookup *lookup = g_new0(struct lookup, 1);
    lookup->name = g_strdup(name);
    lookup->resolver = *resolver;
    lookup->created_ns = lg_clock_now(NULL);
    lookup->answer = g_string_new(NULL);
    lookup->holders = 1;
    return lookup;
}

struct lookup *lookup_retain(struct lookup *lookup)
{
    pthread_mutex_lock(&lock);
    lookup->holders++;
    pthread_mutex_unlock(&lock);
    return lookup;
}

static void free_if_unused_locked(struct lookup *lookup)
{
    if (lookup->holders == 0 && !lookup->has_thread) {
        g_string_free(lookup->answer, TRUE);
        g_free(lookup->name);
        g_free(lookup);
    }
}

void lookup_release(struct lookup *lookup)
{
    if (lookup != NULL) {
        pthread_mutex_lock(&lock);
        lookup->holders--;
        free_if_unused_locked(lookup);
        pthread_mutex_unlock(&lock);
    }
}

static void settle(struct lookup *lookup, int failure)
{
    if (failure != 0) {
        bool is_unknown = failure == EAI_NONAME;
        g_string_assign(lookup->answer, is_unknown ? "no such host" : gai_strerror(failure));
    }
    pthread_mutex_lock(&lock);
    enum lookup_state failed = failure == EAI_MEMORY ? LOOKUP_SHORTAGE : LOOKUP_FAILED;
    lookup->state = failure == 0 ? LOOKUP_FOUND : failed;
    thread_count -= lookup->has_thread;
    lookup->has_thread = false;
    /* Under the lock, because a holder is the only proof that the engine still exists. */
    if (lookup->holders > 0) {
        lookup->resolver.wake(lookup->resolver.context);
    }
    free_if_unused_locked(lookup);
    pthread_mutex_unlock(&lock);
}

static void *look_up(void *arg)
{
    struct lookup *lookup = arg;
    probe_resolve_fn resolve = lookup->resolver.resolve;
    settle(lookup, (resolve != NULL ? resolve : resolve_by_system)(lookup->name, lookup->answer));
    return NULL;
}

static bool start_thread(struct lookup *lookup)
{
    pthread_mutex_lock(&lock);
    bool has_room = thread_count < MAX_THREADS;
    lookup->has_thread = has_room;
    thread_count += has_room;
    pthread_mutex_unlock(&lock);

    pthread_t thread;
    return has_room && background_start(&thread, "probe-lookup", look_up, lookup, NULL) &&
           pthread_detach(thread) == 0;
}

static bool is_in_domain(const char *name, const char *domain)
{
    g_autofree char *dotted = g_strconcat(".", name, g_str_has_suffix(name, ".") ? "" : ".", NULL);
    return g_str_has_suffix(dotted, domain);
}

/* The two domains that are reserved for these answers never go to a name server. */
static void start(struct lookup *lookup)
{
    if (is_in_domain(lookup->name, ".localhost.")) {
        g_string_assign(lookup->answer, "127.0.0.1,::1");
        settle(lookup, 0);
    } else if (is_in_domain(lookup->name, ".invalid.")) {
        settle(lookup, EAI_NONAME);
    } else if (!start_thread(lookup)) {
        settle(lookup, EAI_MEMORY);
    }
}

enum lookup_state lookup_poll(struct lookup *lookup)
{
    if (!atomic_exchange(&lookup->is_started, true)) {
        start(lookup);
    }
    return lookup->state;
}

const char *lookup_answer(const struct lookup *lookup)
{
    return lookup->answer->str;
}

bool lookup_serves(const struct lookup *lookup, const char *name)
{
    if (lookup == NULL || !g_str_equal(lookup->name, name)) {
        return false;
    }
    enum lookup_state state = lookup->state;
    return state == LOOKUP_FOUND ? lg_clock_now(NULL) - lookup->created_ns <= KEEP_NS
                                 : state == LOOKUP_PENDING;
}
