/* The one table of classes. A field that a JDK or a library lacks is simply not reported, so a row
 * lists the names that any version uses. */
#include "rules.h"

#include <glib.h>

#define JUC "java.util.concurrent."
#define COMPLETABLE JUC "CompletableFuture$"
#define GUAVA "com.google.common.util.concurrent."
#define HIKARI "com.zaxxer.hikari."
#define JETTY "org.eclipse.jetty.util."
#define TOMCAT "org.apache.tomcat.util.threads."

#define EXECUTOR_FIELDS                                                                            \
    "ctl workQueue corePoolSize maximumPoolSize largestPoolSize completedTaskCount handler "       \
    "+termination"

const struct rule live_rules[] = {
    /* Threads. */
    {JUC "ForkJoinWorkerThread", OBJECT_THREAD, "pool"},
    {"java.util.TimerThread", OBJECT_THREAD, "+queue"},
    {"java.lang.Thread", OBJECT_THREAD, "name tid parkBlocker target holder"},
    {"java.lang.Thread$FieldHolder", OBJECT_TASK, "task"},
    {"java.util.TaskQueue", OBJECT_TIMER_QUEUE, "queue"},

    /* Pools. */
    {JUC "ThreadPoolExecutor$Worker", OBJECT_WORKER, "this$0 thread completedTasks"},
    {TOMCAT "ThreadPoolExecutor$Worker", OBJECT_WORKER, "this$0 thread completedTasks"},
    {JETTY "thread.QueuedThreadPool$Runner", OBJECT_JETTY_RUNNER, "this$0"},
    {TOMCAT "ThreadPoolExecutor", OBJECT_TOMCAT_EXECUTOR, EXECUTOR_FIELDS},
    {JUC "ScheduledThreadPoolExecutor", OBJECT_SCHEDULED_EXECUTOR, ""},
    {JUC "ThreadPoolExecutor", OBJECT_EXECUTOR, EXECUTOR_FIELDS},
    {JETTY "thread.QueuedThreadPool", OBJECT_JETTY_POOL, "_counts _jobs _minThreads _maxThreads"},
    {JUC "ForkJoinPool", OBJECT_FORK_JOIN_POOL,
     "ctl mode parallelism bounds config runState queues workQueues"},
    {JUC "ForkJoinPool$WorkQueue", OBJECT_PLAIN, "base top +>array"},

    /* Their queues. */
    {JUC "LinkedBlockingQueue", OBJECT_QUEUE, "count capacity +notFull +head"},
    {JUC "LinkedBlockingDeque", OBJECT_QUEUE, "count capacity +notFull +first"},
    {JUC "ArrayBlockingQueue", OBJECT_QUEUE, "count >items +notFull"},
    {JUC "PriorityBlockingQueue", OBJECT_QUEUE, "size +>queue"},
    {JUC "ScheduledThreadPoolExecutor$DelayedWorkQueue", OBJECT_QUEUE, "size >queue"},
    {JUC "LinkedTransferQueue", OBJECT_QUEUE, "+head"},
    {JETTY "BlockingArrayQueue", OBJECT_QUEUE, "_size _maxCapacity _notEmpty +>_elements"},
    {JUC "ConcurrentLinkedQueue", OBJECT_QUEUE, "+head"},
    {"java.util.ArrayDeque", OBJECT_QUEUE, "+>elements"},
    {"java.util.LinkedList", OBJECT_QUEUE, "+first"},
    {JUC "SynchronousQueue", OBJECT_HAND_OFF_QUEUE, ""},
    {JUC "LinkedBlockingQueue$Node", OBJECT_PLAIN, "item >next"},
    {JUC "LinkedBlockingDeque$Node", OBJECT_PLAIN, "item >next"},
    {JUC "LinkedTransferQueue$Node", OBJECT_PLAIN, "item >next"},
    {JUC "LinkedTransferQueue$DualNode", OBJECT_PLAIN, "item >next"},
    {JUC "ConcurrentLinkedQueue$Node", OBJECT_PLAIN, "item >next"},
    {"java.util.LinkedList$Node", OBJECT_PLAIN, "item >next"},

    /* The JDK's futures. */
    {JUC "ScheduledThreadPoolExecutor$ScheduledFutureTask", OBJECT_FUTURE_TASK, "time"},
    {JUC "FutureTask", OBJECT_FUTURE_TASK, "+state +runner +callable"},
    {JUC "CompletableFuture", OBJECT_COMPLETABLE, "+result +stack"},
    {COMPLETABLE "AsyncSupply", OBJECT_ASYNC_STEP, "+dep +fn"},
    {COMPLETABLE "AsyncRun", OBJECT_ASYNC_STEP, "+dep +fn"},
    {COMPLETABLE "Signaller", OBJECT_SIGNALLER, ""},
    {COMPLETABLE "Canceller", OBJECT_CANCELLER, ""},
    {COMPLETABLE "CoCompletion", OBJECT_PLAIN, "+base"},
    {COMPLETABLE "AnyOf", OBJECT_STEP_ON_ANY, "+dep +srcs"},
    {COMPLETABLE "OrApply", OBJECT_STEP_ON_ANY, "+fn"},
    {COMPLETABLE "OrAccept", OBJECT_STEP_ON_ANY, "+fn"},
    {COMPLETABLE "OrRun", OBJECT_STEP_ON_ANY, "+fn"},
    {COMPLETABLE "BiCompletion", OBJECT_STEP_ON_ALL, "+snd"},
    {COMPLETABLE "UniCompletion", OBJECT_STEP_ON_ALL, "+dep +src"},
    {COMPLETABLE "Completion", OBJECT_PLAIN, "+next"},
    {JUC "CountedCompleter", OBJECT_COUNTED_COMPLETER, ""},
    {JUC "ForkJoinTask", OBJECT_FORK_JOIN_TASK, "+status"},

    /* Guava's. */
    {GUAVA "TrustedListenableFutureTask", OBJECT_GUAVA_FUTURE, "+task"},
    {GUAVA "AbstractTransformFuture", OBJECT_GUAVA_FUTURE, "+inputFuture +function"},
    {GUAVA "AbstractCatchingFuture", OBJECT_GUAVA_FUTURE, "+inputFuture"},
    {GUAVA "AggregateFuture", OBJECT_GUAVA_FUTURE, "+futures"},
    {GUAVA "TimeoutFuture", OBJECT_GUAVA_FUTURE, "+delegateRef"},
    {GUAVA "AbstractFuture", OBJECT_GUAVA_FUTURE, "+value"},
    {GUAVA "AbstractFutureState", OBJECT_GUAVA_FUTURE, "+valueField"},
    {GUAVA "AbstractFuture$SetFuture", OBJECT_GUAVA_RELAY, "+future"},
    {GUAVA "AbstractFuture$DelegatingToFuture", OBJECT_GUAVA_RELAY, "+future"},
    {GUAVA "InterruptibleTask", OBJECT_TASK, ""},
    {"com.google.common.collect.RegularImmutableList", OBJECT_PLAIN, "+array"},
    {"com.google.common.collect.SingletonImmutableList", OBJECT_PLAIN, "+element"},

    /* Other things that threads wait for. */
    {JUC "locks.ReentrantLock", OBJECT_PLAIN, "+sync"},
    {JUC "locks.ReentrantLock$Sync", OBJECT_LOCK, ""},
    {JUC "locks.ReentrantReadWriteLock$Sync", OBJECT_LOCK, ""},
    {JUC "locks.StampedLock", OBJECT_LOCK, ""},
    {JUC "CountDownLatch$Sync", OBJECT_LATCH, ""},
    {JUC "CountDownLatch", OBJECT_PLAIN, "+sync"},
    {JUC "atomic.AtomicBoolean", OBJECT_FLAG, ""},
    {JUC "Semaphore$Sync", OBJECT_SEMAPHORE, ""},
    {JUC "locks.AbstractQueuedSynchronizer", OBJECT_PLAIN, "state"},
    {JUC "locks.AbstractOwnableSynchronizer", OBJECT_PLAIN, "+exclusiveOwnerThread"},
    {HIKARI "pool.ProxyConnection", OBJECT_CONNECTION, "+poolEntry"},
    {HIKARI "pool.PoolEntry", OBJECT_PLAIN, "+hikariPool"},
    {HIKARI "pool.HikariPool", OBJECT_CONNECTION_POOL, ""},
    {HIKARI "pool.PoolBase", OBJECT_PLAIN, "+config"},
    {HIKARI "HikariConfig", OBJECT_PLAIN, "+maxPoolSize"},
    {"java.sql.Connection", OBJECT_CONNECTION, ""},

    /* What tasks are made of. */
    {JUC "atomic.AtomicInteger", OBJECT_PLAIN, "value"},
    {JUC "atomic.AtomicLong", OBJECT_PLAIN, "value"},
    {JUC "atomic.AtomicReference", OBJECT_PLAIN, "+value"},
    {"org.springframework.aop.framework.ReflectiveMethodInvocation", OBJECT_TASK,
     "+target +method"},
    {"java.lang.reflect.Method", OBJECT_PLAIN, "+name"},
    {JUC "Executor", OBJECT_OTHER_EXECUTOR, "*"},
    {"java.lang.Runnable", OBJECT_TASK, "*"},
    {JUC "Callable", OBJECT_TASK, "*"},
    {JUC "Future", OBJECT_TASK, "*"},
    {"java.util.function.Supplier", OBJECT_TASK, "*"},
    {"java.util.function.Function", OBJECT_TASK, "*"},
    {"java.util.function.BiFunction", OBJECT_TASK, "*"},
    {"java.util.function.Consumer", OBJECT_TASK, "*"},
    {"java.util.function.BiConsumer", OBJECT_TASK, "*"},
};

const size_t live_rule_count = G_N_ELEMENTS(live_rules);
