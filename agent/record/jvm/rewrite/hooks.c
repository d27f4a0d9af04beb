/* The table of hooks. A rule for a method that some JDK lacks simply matches nothing there. */
#include "jvm/rewrite/hooks.h"

#include <string.h>

/* `method` is a name, then "(" and the start of the descriptor. A list ends with an empty rule. */
struct rule {
    const char *method;
    enum hook hook;
};

struct class_rules {
    const char *name;
    const struct rule *rules;
    const struct rule *shared; /* with other classes, and tried second; may be NULL */
};

#define JUC "java/util/concurrent/"
#define GUAVA "com/google/common/util/concurrent/"
#define RUNNABLE "Ljava/lang/Runnable;"

static const struct rule thread_pool[] = {
    {"<init>(IIJL" JUC "TimeUnit;L" JUC "BlockingQueue;L" JUC "ThreadFactory;L", HOOK_POOL_MADE},
    {"execute(" RUNNABLE ")", HOOK_EXECUTE},
    {"runWorker(", HOOK_WORKER_RUN},
    {"shutdown(", HOOK_SHUTDOWN},
    {"shutdownNow(", HOOK_SHUTDOWN},
    {"awaitTermination(", HOOK_AWAIT_POOL},
    {0},
};
static const struct rule jetty_pool[] = {
    {"doStart(", HOOK_POOL_MADE},
    {"execute(", HOOK_EXECUTE},
    {"runJob(", HOOK_RUN_JOB},
    {"doStop(", HOOK_SHUTDOWN},
    {0},
};
/* Jetty keeps threads in reserve, which wait for their next job inside a job. They are idle. */
static const struct rule jetty_reserve[] = {
    {"reservedWait(", HOOK_IGNORE}, {"offer(", HOOK_IGNORE}, {"waitForTask(", HOOK_IGNORE},
    {"wakeup(", HOOK_IGNORE},       {"stop(", HOOK_IGNORE},  {0},
};
static const struct rule scheduled_pool[] = {
    {"triggerTime(JL", HOOK_DELAY},
    {"delayedExecute(", HOOK_SCHEDULE},
    {0},
};
static const struct rule caller_runs[] = {{"rejectedExecution(", HOOK_RUN_REJECTED}, {0}};
static const struct rule executor_service[] = {{"invokeAll(", HOOK_INVOKE_ALL}, {0}};
static const struct rule thread_per_task[] = {
    {"invokeAll(", HOOK_INVOKE_ALL},
    {"awaitTermination(", HOOK_AWAIT_POOL},
    {0},
};
static const struct rule fork_join_pool[] = {
    {"<init>(IL" JUC "ForkJoinPool$ForkJoinWorkerThreadFactory;"
     "Ljava/lang/Thread$UncaughtExceptionHandler;ZI",
     HOOK_POOL_MADE},
    {"externalSubmit(", HOOK_EXECUTE},
    {"poolSubmit(", HOOK_EXECUTE},
    {"invoke(", HOOK_INVOKE},
    {"invokeAll(", HOOK_INVOKE_ALL},
    {"shutdown(", HOOK_SHUTDOWN},
    {"shutdownNow(", HOOK_SHUTDOWN},
    {"awaitTermination(", HOOK_AWAIT_POOL},
    {0},
};
static const struct rule fork_join_task[] = {
    {"fork(", HOOK_FORK},      {"doExec(", HOOK_RUN},
    {"join(", HOOK_JOIN_TASK}, {"quietlyJoin(", HOOK_JOIN_TASK},
    {"get(", HOOK_JOIN_TASK},  {0},
};
static const struct rule thread[] = {
    {"start(", HOOK_START},
    {"join(J)", HOOK_JOIN_THREAD},
    {0},
};
static const struct rule virtual_thread[] = {
    {"start(Ljdk", HOOK_START},
    {0},
};
static const struct rule future_task[] = {
    {"get(", HOOK_WAIT},
    {"isDone(", HOOK_IS_DONE},
    {"set(", HOOK_SIGNAL},
    {"setException(", HOOK_SIGNAL},
    {0},
};
static const struct rule guava_future[] = {
    {"get(", HOOK_WAIT},
    {"isDone(", HOOK_IS_DONE},
    {"set(", HOOK_SIGNAL},
    {"setException(", HOOK_SIGNAL},
    {"setFuture(", HOOK_DELEGATE},
    {"addListener(", HOOK_LISTEN},
    {"<init>()", HOOK_FUTURE_MADE},
    {0},
};
static const struct rule guava_task[] = {{"addListener(", HOOK_LISTEN}, {0}};
static const struct rule guava_futures[] = {
    {"transform(", HOOK_DERIVE_LISTENING},
    {"transformAsync(", HOOK_DERIVE_LISTENING},
    {"catching(", HOOK_DERIVE_LISTENING},
    {"catchingAsync(", HOOK_DERIVE_LISTENING},
    {"allAsList(", HOOK_DERIVE_LISTENING},
    {"successfulAsList(", HOOK_DERIVE_LISTENING},
    {"nonCancellationPropagating(", HOOK_DERIVE_LISTENING},
    {"withTimeout(L" GUAVA "ListenableFuture;J", HOOK_DERIVE_LISTENING},
    {"call(", HOOK_DERIVE_LISTENING},
    {"callAsync(", HOOK_DERIVE_LISTENING},
    {0},
};
static const struct rule guava_sequence[] = {{"workOnQueue(", HOOK_SERIAL_TURN}, {0}};
static const struct rule netty_promise[] = {
    {"await(J)", HOOK_JOIN_THREAD},
    {"awaitUninterruptibly(J)", HOOK_JOIN_THREAD},
    {"await(", HOOK_WAIT},
    {"awaitUninterruptibly(", HOOK_WAIT},
    {"get(", HOOK_WAIT},
    {"setValue0(", HOOK_SIGNAL},
    {0},
};
static const struct rule completable_future[] = {
    {"<init>()", HOOK_FUTURE_MADE},
    {"get(", HOOK_MANAGED_WAIT},
    {"join(", HOOK_MANAGED_WAIT},
    {"isDone(", HOOK_IS_DONE},
    {"internalComplete(", HOOK_SIGNAL},
    {"completeNull(", HOOK_SIGNAL},
    {"completeValue(", HOOK_SIGNAL},
    {"completeThrowable(", HOOK_SIGNAL},
    {"completeRelay(", HOOK_SIGNAL},
    {"toCompletableFuture(", HOOK_SOURCE},
    {"orTimeout(", HOOK_TIME_LIMIT},
    {"completeOnTimeout(", HOOK_TIME_LIMIT},
    {"postComplete(", HOOK_FIRE},
    {"uniApplyStage(", HOOK_DERIVE},
    {"uniAcceptStage(", HOOK_DERIVE},
    {"uniRunStage(", HOOK_DERIVE},
    {"uniWhenCompleteStage(", HOOK_DERIVE},
    {"uniHandleStage(", HOOK_DERIVE},
    {"uniExceptionallyStage(", HOOK_DERIVE},
    {"uniComposeExceptionallyStage(", HOOK_DERIVE},
    {"uniComposeStage(", HOOK_DERIVE},
    {"uniCopyStage(", HOOK_DERIVE},
    {"biApplyStage(", HOOK_DERIVE},
    {"biAcceptStage(", HOOK_DERIVE},
    {"biRunStage(", HOOK_DERIVE},
    {"allOf(", HOOK_DERIVE},
    {"orApplyStage(", HOOK_DERIVE_ANY},
    {"orAcceptStage(", HOOK_DERIVE_ANY},
    {"orRunStage(", HOOK_DERIVE_ANY},
    {"anyOf(", HOOK_DERIVE_ANY},
    {0},
};
static const struct rule composition[] = {{"tryFire(", HOOK_FIRE}, {0}};
static const struct rule latch[] = {{"await(", HOOK_WAIT}, {"countDown(", HOOK_SIGNAL}, {0}};
static const struct rule barrier[] = {
    {"await(", HOOK_BARRIER},
    {"exchange(", HOOK_BARRIER},
    {"arriveAndAwaitAdvance(", HOOK_BARRIER},
    {"awaitAdvance(", HOOK_MANAGED_WAIT},
    {"awaitAdvanceInterruptibly(", HOOK_MANAGED_WAIT},
    {"arrive(", HOOK_SIGNAL},
    {"arriveAndDeregister(", HOOK_SIGNAL},
    {0},
};
static const struct rule queue[] = {
    {"put(", HOOK_QUEUE_OFFER},       {"add(", HOOK_QUEUE_OFFER},
    {"offer(", HOOK_QUEUE_OFFER},     {"offerFirst(", HOOK_QUEUE_OFFER},
    {"offerLast(", HOOK_QUEUE_OFFER}, {"take(", HOOK_QUEUE_TAKE},
    {"takeFirst(", HOOK_QUEUE_TAKE},  {"takeLast(", HOOK_QUEUE_TAKE},
    {"poll(J", HOOK_QUEUE_TAKE},      {"pollFirst(J", HOOK_QUEUE_TAKE},
    {"pollLast(J", HOOK_QUEUE_TAKE},  {"poll(", HOOK_QUEUE_POLL},
    {"pollFirst(", HOOK_QUEUE_POLL},  {"pollLast(", HOOK_QUEUE_POLL},
    {"drainTo(", HOOK_QUEUE_POLL},    {0},
};
static const struct rule bounded_queue[] = {
    {"<init>(I)", HOOK_QUEUE_MADE},
    {"<init>(IZ", HOOK_QUEUE_MADE},
    {"<init>(Z)", HOOK_HAND_OFF_MADE},
    {"put(", HOOK_QUEUE_PUT},
    {"putFirst(", HOOK_QUEUE_PUT},
    {"putLast(", HOOK_QUEUE_PUT},
    {"offer(Ljava/lang/Object;J", HOOK_QUEUE_PUT},
    {"offerFirst(Ljava/lang/Object;J", HOOK_QUEUE_PUT},
    {"offerLast(Ljava/lang/Object;J", HOOK_QUEUE_PUT},
    {0},
};
static const struct rule transfer_queue[] = {
    {"<init>()", HOOK_HAND_OFF_MADE},
    {"transfer(Ljava/lang/Object;)", HOOK_QUEUE_PUT},
    {0},
};
static const struct rule server_socket[] = {{"bind(Ljava/net/SocketAddress;I)", HOOK_BIND}, {0}};
static const struct rule socket[] = {
    {"read([BII)", HOOK_SOCKET_READ},
    {"write([BII)", HOOK_SOCKET_WRITE},
    {0},
};
static const struct rule socket_of_jdk11[] = {
    {"read([BIII)", HOOK_SOCKET_READ},
    {"socketWrite(", HOOK_SOCKET_WRITE},
    {0},
};
static const struct rule socket_channel[] = {
    {"read(", HOOK_SOCKET_READ},     {"blockingRead(", HOOK_SOCKET_READ},
    {"write(", HOOK_SOCKET_WRITE},   {"blockingWriteFully(", HOOK_SOCKET_WRITE},
    {"finishConnect(", HOOK_SELECT}, {0},
};
static const struct rule netty_socket[] = {
    {"listen(", HOOK_BIND},
    {"read(", HOOK_SOCKET_READ},
    {"readAddress(", HOOK_SOCKET_READ},
    {"recv(", HOOK_SOCKET_READ},
    {"recvAddress(", HOOK_SOCKET_READ},
    {"write(", HOOK_SOCKET_WRITE},
    {"writeAddress(", HOOK_SOCKET_WRITE},
    {"writev(", HOOK_SOCKET_WRITE},
    {"writevAddresses(", HOOK_SOCKET_WRITE},
    {"send(", HOOK_SOCKET_WRITE},
    {"sendAddress(", HOOK_SOCKET_WRITE},
    {"finishConnect(", HOOK_SELECT},
    {0},
};
static const struct rule netty_epoll[] = {{"epollWait(", HOOK_SELECT}, {0}};
static const struct rule http_client[] = {{"sendAsync(", HOOK_HTTP_CALL}, {0}};
static const struct rule selector[] = {{"lockAndDoSelect(", HOOK_SELECT}, {0}};
static const struct rule semaphore[] = {
    {"<init>(", HOOK_SEMAPHORE_MADE},
    {"acquire(", HOOK_ACQUIRE},
    {"acquireUninterruptibly(", HOOK_ACQUIRE},
    {"tryAcquire(", HOOK_TRY_ACQUIRE},
    {"release(", HOOK_RELEASE},
    {0},
};
static const struct rule hikari_pool[] = {
    {"getConnection(J", HOOK_BORROW},
    {"recycle(", HOOK_GIVE_BACK},
    {0},
};
static const struct rule object_pool[] = {
    {"borrowObject()", HOOK_BORROW},
    {"returnObject(", HOOK_GIVE_BACK},
    {"invalidateObject(Ljava/lang/Object;)", HOOK_GIVE_BACK},
    {0},
};
static const struct rule time_unit[] = {{"sleep(", HOOK_UNIT_SLEEP}, {0}};

static const struct class_rules classes[] = {
    {JUC "ThreadPoolExecutor", thread_pool, NULL},
    {"org/apache/tomcat/util/threads/ThreadPoolExecutor", thread_pool, NULL},
    {"org/eclipse/jetty/util/thread/QueuedThreadPool", jetty_pool, NULL},
    {"org/eclipse/jetty/util/thread/ReservedThreadExecutor$ReservedThread", jetty_reserve, NULL},
    {JUC "ScheduledThreadPoolExecutor", scheduled_pool, NULL},
    {JUC "ThreadPoolExecutor$CallerRunsPolicy", caller_runs, NULL},
    {JUC "AbstractExecutorService", executor_service, NULL},
    {JUC "ThreadPerTaskExecutor", thread_per_task, NULL},
    {JUC "ForkJoinPool", fork_join_pool, NULL},
    {JUC "ForkJoinTask", fork_join_task, NULL},
    {"java/lang/Thread", thread, NULL},
    {"java/lang/VirtualThread", virtual_thread, NULL},
    {JUC "FutureTask", future_task, NULL},
    {GUAVA "AbstractFuture", guava_future, NULL},
    {GUAVA "ListenableFutureTask", guava_task, NULL},
    {GUAVA "Futures", guava_futures, NULL},
    {GUAVA "Futures$FutureCombiner", guava_futures, NULL},
    {GUAVA "SequentialExecutor$QueueWorker", guava_sequence, NULL},
    {"io/netty/util/concurrent/DefaultPromise", netty_promise, NULL},
    {JUC "CompletableFuture", completable_future, NULL},
    {JUC "CompletableFuture$UniCompose", composition, NULL},
    {JUC "CompletableFuture$UniComposeExceptionally", composition, NULL},
    {JUC "CountDownLatch", latch, NULL},
    {JUC "CyclicBarrier", barrier, NULL},
    {JUC "Phaser", barrier, NULL},
    {JUC "Exchanger", barrier, NULL},
    {JUC "ArrayBlockingQueue", bounded_queue, queue},
    {JUC "LinkedBlockingQueue", bounded_queue, queue},
    {JUC "LinkedBlockingDeque", bounded_queue, queue},
    {JUC "LinkedTransferQueue", transfer_queue, queue},
    {JUC "PriorityBlockingQueue", queue, NULL},
    {JUC "SynchronousQueue", bounded_queue, queue},
    {"java/net/ServerSocket", server_socket, NULL},
    {"sun/nio/ch/ServerSocketChannelImpl", server_socket, NULL},
    {"sun/nio/ch/NioSocketImpl", socket, NULL},
    {"java/net/SocketInputStream", socket_of_jdk11, NULL},
    {"java/net/SocketOutputStream", socket_of_jdk11, NULL},
    {"sun/nio/ch/SocketChannelImpl", socket_channel, NULL},
    {"sun/nio/ch/SelectorImpl", selector, NULL},
    {"io/netty/channel/unix/FileDescriptor", netty_socket, NULL},
    {"io/netty/channel/unix/Socket", netty_socket, NULL},
    {"io/netty/channel/epoll/Native", netty_epoll, NULL},
    {"jdk/internal/net/http/HttpClientImpl", http_client, NULL},
    {JUC "Semaphore", semaphore, NULL},
    {"com/zaxxer/hikari/pool/HikariPool", hikari_pool, NULL},
    {"org/apache/commons/pool2/impl/GenericObjectPool", object_pool, NULL},
    {"org/apache/tomcat/dbcp/pool2/impl/GenericObjectPool", object_pool, NULL},
    {JUC "TimeUnit", time_unit, NULL},
};

/* Locks are hooked where the application calls them: the JDK takes its own far too often. */
static const struct rule lock_calls[] = {
    {"lock()", HOOK_LOCK},
    {"lockInterruptibly()", HOOK_LOCK},
    {"tryLock(", HOOK_TRY_LOCK},
    {"unlock()", HOOK_UNLOCK},
    {0},
};
static const struct rule stamped_lock_calls[] = {
    {"writeLock()", HOOK_LOCK},
    {"writeLockInterruptibly()", HOOK_LOCK},
    {"tryWriteLock(", HOOK_TRY_LOCK},
    {"readLock()", HOOK_READ_LOCK},
    {"readLockInterruptibly()", HOOK_READ_LOCK},
    {"tryReadLock(", HOOK_TRY_READ_LOCK},
    {"tryConvertToWriteLock(", HOOK_CONVERT_TO_WRITE},
    {"tryConvertToReadLock(", HOOK_CONVERT_TO_READ},
    {"tryConvertToOptimisticRead(", HOOK_UNLOCK},
    {"unlock(", HOOK_UNLOCK},
    {"unlockRead(", HOOK_UNLOCK},
    {"unlockWrite(", HOOK_UNLOCK},
    {"tryUnlockRead(", HOOK_UNLOCK},
    {"tryUnlockWrite(", HOOK_UNLOCK},
    {0},
};
static const struct rule park_calls[] = {{"park(", HOOK_PARK}, {"unpark(", HOOK_UNPARK}, {0}};
static const struct rule condition_calls[] = {
    {"await(", HOOK_CONDITION_WAIT},
    {"awaitNanos(", HOOK_CONDITION_WAIT},
    {"awaitUninterruptibly(", HOOK_CONDITION_WAIT},
    {"signal(", HOOK_NOTIFY},
    {"signalAll(", HOOK_NOTIFY},
    {0},
};
static const struct rule thread_calls[] = {{"sleep(J", HOOK_SLEEP}, {0}};
static const struct rule map_calls[] = {
    {"compute(", HOOK_LOCKING_CALL},
    {"computeIfAbsent(", HOOK_LOCKING_CALL},
    {"computeIfPresent(", HOOK_LOCKING_CALL},
    {"merge(", HOOK_LOCKING_CALL},
    {0},
};
static const struct rule map_writes[] = {
    {"put(", HOOK_LOCKING_CALL},    {"putIfAbsent(", HOOK_LOCKING_CALL},
    {"remove(", HOOK_LOCKING_CALL}, {"replace(", HOOK_LOCKING_CALL},
    {"clear(", HOOK_LOCKING_CALL},  {0},
};
static const struct rule cache_calls[] = {
    {"get(", HOOK_LOCKING_CALL},
    {"getUnchecked(", HOOK_LOCKING_CALL},
    {0},
};
/* These name the receiver's own class, as does a latch that extends AbstractQueuedSynchronizer. */
static const struct rule object_calls[] = {
    {"acquireShared(I)V", HOOK_SHARED_WAIT},
    {"acquireSharedInterruptibly(I)V", HOOK_SHARED_WAIT},
    {"tryAcquireSharedNanos(IJ)Z", HOOK_SHARED_WAIT},
    {"releaseShared(I)Z", HOOK_NOTIFY},
    {"wait()V", HOOK_MONITOR_WAIT},
    {"wait(J)V", HOOK_MONITOR_WAIT},
    {"notify()V", HOOK_NOTIFY},
    {"notifyAll()V", HOOK_NOTIFY},
    {0},
};

static const struct class_rules callees[] = {
    {JUC "locks/Lock", lock_calls, NULL},
    {JUC "locks/ReentrantLock", lock_calls, NULL},
    {JUC "locks/ReentrantReadWriteLock$ReadLock", lock_calls, NULL},
    {JUC "locks/ReentrantReadWriteLock$WriteLock", lock_calls, NULL},
    {JUC "locks/StampedLock", stamped_lock_calls, NULL},
    {JUC "locks/LockSupport", park_calls, NULL},
    {JUC "locks/Condition", condition_calls, NULL},
    {"java/lang/Thread", thread_calls, NULL},
    {"java/util/Map", map_calls, map_writes},
    {"java/util/Hashtable", map_calls, map_writes},
    {JUC "ConcurrentMap", map_calls, map_writes},
    {JUC "ConcurrentHashMap", map_calls, map_writes},
    {"com/google/common/base/Supplier", cache_calls, NULL},
    {"com/google/common/cache/Cache", cache_calls, NULL},
    {"com/google/common/cache/LoadingCache", cache_calls, NULL},
    {"com/github/benmanes/caffeine/cache/Cache", cache_calls, NULL},
    {"com/github/benmanes/caffeine/cache/LoadingCache", cache_calls, NULL},
};

static const struct class_rules *find(const struct class_rules *all, size_t count, struct text name)
{
    for (size_t i = 0; i < count; i++) {
        if (text_is(name, all[i].name)) {
            return &all[i];
        }
    }
    return NULL;
}

const struct class_rules *hooks_for_class(struct text name)
{
    return find(classes, sizeof classes / sizeof *classes, name);
}

static enum hook match(const struct rule *rule, const struct member *method)
{
    size_t length = method->name.length;
    for (; rule != NULL && rule->method != NULL; rule++) {
        if (strncmp(rule->method, method->name.at, length) == 0 && rule->method[length] == '(' &&
            text_starts(method->descriptor, rule->method + length)) {
            return rule->hook;
        }
    }
    return HOOK_NONE;
}

enum hook hook_for_method(const struct class_rules *rules, const struct member *method)
{
    if (rules == NULL) {
        return HOOK_NONE;
    }
    enum hook hook = match(rules->rules, method);
    return hook != HOOK_NONE ? hook : match(rules->shared, method);
}

enum hook hook_for_call(const struct member *callee, bool names_locking_map)
{
    enum hook hook = match(object_calls, callee);
    const struct class_rules *owner =
        find(callees, sizeof callees / sizeof *callees, callee->owner);
    if (hook != HOOK_NONE || owner == NULL) {
        return hook;
    }
    return names_locking_map ? hook_for_method(owner, callee) : match(owner->rules, callee);
}
