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
};

#define JUC "java/util/concurrent/"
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
static const struct rule scheduled_pool[] = {{"delayedExecute(", HOOK_SCHEDULE}, {0}};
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
static const struct rule queue[] = {
    {"put(", HOOK_QUEUE_PUT},
    {"offer(", HOOK_QUEUE_PUT},
    {"take(", HOOK_QUEUE_TAKE},
    {"poll(J", HOOK_QUEUE_TAKE},
    {"putLast(", HOOK_QUEUE_PUT},
    {"offerLast(", HOOK_QUEUE_PUT},
    {"putFirst(", HOOK_QUEUE_PUT},
    {"offerFirst(", HOOK_QUEUE_PUT},
    {"takeFirst(", HOOK_QUEUE_TAKE},
    {"takeLast(", HOOK_QUEUE_TAKE},
    {"add(", HOOK_QUEUE_PUT},
    {"transfer(Ljava/lang/Object;)", HOOK_QUEUE_PUT},
    {0},
};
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
    {JUC "ThreadPoolExecutor", thread_pool},
    {"org/apache/tomcat/util/threads/ThreadPoolExecutor", thread_pool},
    {"org/eclipse/jetty/util/thread/QueuedThreadPool", jetty_pool},
    {JUC "ScheduledThreadPoolExecutor", scheduled_pool},
    {JUC "ThreadPoolExecutor$CallerRunsPolicy", caller_runs},
    {JUC "AbstractExecutorService", executor_service},
    {JUC "ThreadPerTaskExecutor", thread_per_task},
    {JUC "ForkJoinPool", fork_join_pool},
    {JUC "ForkJoinTask", fork_join_task},
    {"java/lang/Thread", thread},
    {"java/lang/VirtualThread", virtual_thread},
    {JUC "FutureTask", future_task},
    {"com/google/common/util/concurrent/AbstractFuture", guava_future},
    {JUC "CompletableFuture", completable_future},
    {JUC "CompletableFuture$UniCompose", composition},
    {JUC "CompletableFuture$UniComposeExceptionally", composition},
    {JUC "CountDownLatch", latch},
    {JUC "ArrayBlockingQueue", queue},
    {JUC "LinkedBlockingQueue", queue},
    {JUC "LinkedBlockingDeque", queue},
    {JUC "LinkedTransferQueue", queue},
    {JUC "PriorityBlockingQueue", queue},
    {JUC "SynchronousQueue", queue},
    {JUC "Semaphore", semaphore},
    {"com/zaxxer/hikari/pool/HikariPool", hikari_pool},
    {"org/apache/commons/pool2/impl/GenericObjectPool", object_pool},
    {"org/apache/tomcat/dbcp/pool2/impl/GenericObjectPool", object_pool},
    {JUC "TimeUnit", time_unit},
};

/* Locks are hooked where the application calls them: the JDK takes its own far too often. */
static const struct rule lock_calls[] = {
    {"lock()", HOOK_LOCK},
    {"lockInterruptibly()", HOOK_LOCK},
    {"tryLock(", HOOK_TRY_LOCK},
    {"unlock()", HOOK_UNLOCK},
    {0},
};
static const struct rule condition_calls[] = {
    {"await(", HOOK_CONDITION_WAIT},
    {"awaitNanos(", HOOK_CONDITION_WAIT},
    {"awaitUninterruptibly(", HOOK_CONDITION_WAIT},
    {"signal(", HOOK_NOTIFY},
    {"signalAll(", HOOK_NOTIFY},
    {0},
};
static const struct rule barrier_calls[] = {
    {"await(", HOOK_BARRIER},
    {"arriveAndAwaitAdvance(", HOOK_BARRIER},
    {"arrive(", HOOK_NOTIFY},
    {"arriveAndDeregister(", HOOK_NOTIFY},
    {0},
};
static const struct rule thread_calls[] = {{"sleep(J", HOOK_SLEEP}, {0}};
static const struct rule object_calls[] = {
    {"wait()V", HOOK_MONITOR_WAIT},
    {"wait(J)V", HOOK_MONITOR_WAIT},
    {"notify()V", HOOK_NOTIFY},
    {"notifyAll()V", HOOK_NOTIFY},
    {0},
};

static const struct class_rules callees[] = {
    {JUC "locks/Lock", lock_calls},
    {JUC "locks/ReentrantLock", lock_calls},
    {JUC "locks/ReentrantReadWriteLock$ReadLock", lock_calls},
    {JUC "locks/ReentrantReadWriteLock$WriteLock", lock_calls},
    {JUC "locks/Condition", condition_calls},
    {JUC "CyclicBarrier", barrier_calls},
    {JUC "Phaser", barrier_calls},
    {"java/lang/Thread", thread_calls},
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

enum hook hook_for_method(const struct class_rules *rules, const struct member *method)
{
    size_t length = method->name.length;
    for (const struct rule *rule = rules != NULL ? rules->rules : NULL;
         rule != NULL && rule->method != NULL; rule++) {
        if (strncmp(rule->method, method->name.at, length) == 0 && rule->method[length] == '(' &&
            text_starts(method->descriptor, rule->method + length)) {
            return rule->hook;
        }
    }
    return HOOK_NONE;
}

enum hook hook_for_call(const struct member *callee)
{
    static const struct class_rules any_class = {"", object_calls};
    enum hook hook = hook_for_method(&any_class, callee);
    if (hook == HOOK_NONE && text_starts(callee->owner, "java/")) {
        hook =
            hook_for_method(find(callees, sizeof callees / sizeof *callees, callee->owner), callee);
    }
    return hook;
}
