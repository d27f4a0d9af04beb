/* The one table of frames. To teach lifeguard another pool or kind of wait, add a row. */
#include "frames.h"

#include <string.h>

#define JUC "java.util.concurrent."
#define JETTY "org.eclipse.jetty."
#define TOMCAT "org.apache.tomcat."

#define WAITS(text, why)                                                                           \
    {                                                                                              \
        .prefix = (text), .length = sizeof(text) - 1, .role = ROLE_ACTIVITY, .activity = (why)     \
    }
#define MARKS(text, what)                                                                          \
    {                                                                                              \
        .prefix = (text), .length = sizeof(text) - 1, .role = (what)                               \
    }
#define POOL(text, what, kind)                                                                     \
    {                                                                                              \
        .prefix = (text), .length = sizeof(text) - 1, .role = (what), .pool_kind = (kind)          \
    }
#define LIBRARY(text)                                                                              \
    {                                                                                              \
        .prefix = (text), .length = sizeof(text) - 1, .role = ROLE_LIBRARY                         \
    }

/* The first row that a frame starts with counts. End a row with "(" to match one method only. */
static const struct frame_pattern patterns[] = {
    /* Pools. */
    POOL(JUC "ThreadPoolExecutor.getTask(", ROLE_IDLE, JVM_EXECUTOR),
    POOL(JUC "ThreadPoolExecutor.runWorker(", ROLE_LIBRARY, JVM_EXECUTOR),
    POOL(JUC "ThreadPoolExecutor$Worker.run(", ROLE_LIBRARY, JVM_EXECUTOR),
    POOL(JUC "ScheduledThreadPoolExecutor$ScheduledFutureTask.run(", ROLE_LIBRARY, JVM_SCHEDULED),
    POOL(JUC "ScheduledThreadPoolExecutor$DelayedWorkQueue.take(", ROLE_LIBRARY, JVM_SCHEDULED),
    POOL(JUC "ForkJoinPool.awaitWork(", ROLE_IDLE, JVM_FORK_JOIN),
    POOL(JUC "ForkJoinPool.runWorker(", ROLE_LOOP, JVM_FORK_JOIN),
    POOL(JUC "ForkJoinWorkerThread.run(", ROLE_LIBRARY, JVM_FORK_JOIN),
    POOL("java.lang.VirtualThread.runContinuation(", ROLE_CARRIER, JVM_CARRIERS),
    POOL("java.lang.VirtualThread.run(", ROLE_LIBRARY, JVM_VIRTUAL),
    POOL(TOMCAT "util.threads.ThreadPoolExecutor.getTask(", ROLE_IDLE, JVM_TOMCAT),
    POOL(TOMCAT "util.threads.TaskThread$WrappingRunnable.run(", ROLE_LIBRARY, JVM_TOMCAT),
    POOL(JETTY "util.thread.QueuedThreadPool$Runner.idleJobPoll(", ROLE_IDLE, JVM_JETTY),
    POOL(JETTY "util.thread.QueuedThreadPool.idleJobPoll(", ROLE_IDLE, JVM_JETTY),
    POOL(JETTY "util.thread.QueuedThreadPool$", ROLE_LOOP, JVM_JETTY),
    POOL("org.jboss.threads.EnhancedQueueExecutor$PoolThreadNode.park(", ROLE_IDLE, JVM_EXECUTOR),
    POOL("org.jboss.threads.EnhancedQueueExecutor$ThreadBody.run(", ROLE_LOOP, JVM_EXECUTOR),
    POOL("io.netty.channel.nio.NioEventLoop.run(", ROLE_LIBRARY, JVM_EVENT_LOOPS),
    POOL("io.netty.channel.epoll.EpollEventLoop.run(", ROLE_LIBRARY, JVM_EVENT_LOOPS),
    POOL("io.netty.channel.kqueue.KQueueEventLoop.run(", ROLE_LIBRARY, JVM_EVENT_LOOPS),
    POOL("io.netty.channel.SingleThreadIoEventLoop.run(", ROLE_LIBRARY, JVM_EVENT_LOOPS),
    MARKS("jakarta.servlet.http.HttpServlet.service(", ROLE_REQUEST),
    MARKS("javax.servlet.http.HttpServlet.service(", ROLE_REQUEST),
    MARKS("io.undertow.server.Connectors.executeRootHandler(", ROLE_REQUEST),
    MARKS("sun.net.httpserver.ServerImpl$Exchange.run(", ROLE_REQUEST),
    MARKS(JETTY "util.thread.ReservedThreadExecutor$ReservedThread.", ROLE_RESERVED),
    MARKS(JETTY "server.AbstractConnector$Acceptor.run(", ROLE_LEASED),
    MARKS(JETTY "io.ManagedSelector$SelectorProducer.select(", ROLE_LEASED),

    /* Going to sleep. */
    MARKS("jdk.internal.misc.Unsafe.park(", ROLE_PARK),
    MARKS("sun.misc.Unsafe.park(", ROLE_PARK),
    MARKS("java.lang.Object.wait", ROLE_PARK),
    MARKS("jdk.internal.vm.Continuation.yield", ROLE_PARK),
    MARKS("java.lang.VirtualThread.park(", ROLE_PARK),
    MARKS("java.lang.VirtualThread.parkNanos(", ROLE_TIMED_PARK),
    MARKS("java.lang.VirtualThread.parkOnCarrierThread(", ROLE_PINNED_PARK),
    MARKS(JUC "locks.LockSupport.park(", ROLE_PARK),
    MARKS(JUC "locks.LockSupport.parkNanos(", ROLE_TIMED_PARK),
    MARKS(JUC "locks.LockSupport.parkUntil(", ROLE_TIMED_PARK),

    /* Waits for other work. */
    WAITS(JUC "FutureTask.get(", JVM_ON_FUTURE),
    WAITS(JUC "CompletableFuture.get(", JVM_ON_FUTURE),
    WAITS(JUC "CompletableFuture.join(", JVM_ON_FUTURE),
    WAITS(JUC "ForkJoinTask.get(", JVM_ON_FUTURE),
    WAITS(JUC "ForkJoinTask.join(", JVM_ON_FUTURE),
    WAITS(JUC "ForkJoinTask.invoke", JVM_ON_FUTURE),
    WAITS(JUC "ForkJoinTask.quietlyJoin", JVM_ON_FUTURE),
    WAITS(JUC "ForkJoinTask.awaitDone(", JVM_ON_FUTURE),
    WAITS(JUC "ExecutorCompletionService.take(", JVM_ON_FUTURE),
    WAITS(JUC "ExecutorCompletionService.poll(", JVM_ON_FUTURE),
    WAITS(JUC "ThreadPoolExecutor.awaitTermination(", JVM_ON_FUTURE),
    WAITS("jdk.internal.misc.ThreadFlock.awaitAll(", JVM_ON_FUTURE),
    WAITS("java.lang.Thread.join(", JVM_ON_FUTURE),
    WAITS("com.google.common.util.concurrent.AbstractFuture.get(", JVM_ON_FUTURE),
    WAITS("io.netty.util.concurrent.DefaultPromise.await", JVM_ON_FUTURE),
    WAITS("kotlinx.coroutines.BlockingCoroutine.joinBlocking(", JVM_ON_FUTURE),
    WAITS("scala.concurrent.Await$.", JVM_ON_FUTURE),
    WAITS("reactor.core.publisher.BlockingSingleSubscriber.blockingGet(", JVM_ON_FUTURE),
    WAITS(JUC "CountDownLatch.await(", JVM_ON_LATCH),
    WAITS(JUC "CyclicBarrier.await(", JVM_ON_LATCH),
    WAITS(JUC "Phaser.internalAwaitAdvance(", JVM_ON_LATCH),
    WAITS(JUC "Semaphore.acquire", JVM_ON_PERMIT),
    WAITS(JUC "Semaphore.tryAcquire(", JVM_ON_PERMIT),
    WAITS("com.zaxxer.hikari.util.ConcurrentBag.borrow(", JVM_ON_CONNECTION),
    WAITS("org.apache.commons.pool2.impl.GenericObjectPool.borrowObject(", JVM_ON_CONNECTION),
    WAITS("org.apache.commons.pool.impl.GenericObjectPool.borrowObject(", JVM_ON_CONNECTION),
    WAITS(TOMCAT "dbcp.pool2.impl.GenericObjectPool.borrowObject(", JVM_ON_CONNECTION),
    WAITS(TOMCAT "jdbc.pool.ConnectionPool.borrowConnection(", JVM_ON_CONNECTION),
    WAITS("com.mchange.v2.resourcepool.BasicResourcePool.awaitAvailable(", JVM_ON_CONNECTION),
    WAITS("com.alibaba.druid.pool.DruidDataSource.getConnectionInternal(", JVM_ON_CONNECTION),
    WAITS("org.apache.http.pool.AbstractConnPool.getPoolEntryBlocking(", JVM_ON_CONNECTION),
    WAITS("org.apache.hc.core5.pool.StrictConnPool$1.get(", JVM_ON_CONNECTION),
    WAITS(JUC "ArrayBlockingQueue.put(", JVM_ON_FULL_QUEUE),
    WAITS(JUC "ArrayBlockingQueue.offer(", JVM_ON_FULL_QUEUE),
    WAITS(JUC "LinkedBlockingQueue.put(", JVM_ON_FULL_QUEUE),
    WAITS(JUC "LinkedBlockingQueue.offer(", JVM_ON_FULL_QUEUE),
    WAITS(JUC "LinkedBlockingDeque.put", JVM_ON_FULL_QUEUE),
    WAITS(JUC "LinkedBlockingDeque.offer", JVM_ON_FULL_QUEUE),
    WAITS(JUC "SynchronousQueue.put(", JVM_ON_FULL_QUEUE),
    WAITS(JUC "SynchronousQueue.offer(", JVM_ON_FULL_QUEUE),
    WAITS(JUC "LinkedTransferQueue.transfer(", JVM_ON_FULL_QUEUE),

    /* Locks. */
    WAITS(JUC "locks.ReentrantLock.", JVM_ON_LOCK),
    WAITS(JUC "locks.ReentrantReadWriteLock$", JVM_ON_LOCK),
    WAITS(JUC "locks.StampedLock.", JVM_ON_LOCK),

    /* Waits that healthy pools spend their days in. */
    WAITS(JUC "ArrayBlockingQueue.take(", JVM_ON_INPUT),
    WAITS(JUC "ArrayBlockingQueue.poll(", JVM_ON_INPUT),
    WAITS(JUC "LinkedBlockingQueue.take(", JVM_ON_INPUT),
    WAITS(JUC "LinkedBlockingQueue.poll(", JVM_ON_INPUT),
    WAITS(JUC "LinkedBlockingDeque.take", JVM_ON_INPUT),
    WAITS(JUC "LinkedBlockingDeque.poll", JVM_ON_INPUT),
    WAITS(JUC "LinkedTransferQueue.take(", JVM_ON_INPUT),
    WAITS(JUC "LinkedTransferQueue.poll(", JVM_ON_INPUT),
    WAITS(JUC "SynchronousQueue.take(", JVM_ON_INPUT),
    WAITS(JUC "SynchronousQueue.poll(", JVM_ON_INPUT),
    WAITS(JUC "PriorityBlockingQueue.", JVM_ON_INPUT),
    WAITS(JUC "DelayQueue.", JVM_ON_INPUT),
    WAITS(JETTY "util.BlockingArrayQueue.take(", JVM_ON_INPUT),
    WAITS(JUC "locks.AbstractQueuedSynchronizer$ConditionObject.await", JVM_ON_CONDITION),
    WAITS("java.lang.Thread.sleep", JVM_SLEEPING),
    WAITS("jdk.internal.net.http.HttpClientImpl.send(", JVM_IN_IO),
    WAITS("java.lang.ProcessImpl.waitFor(", JVM_IN_IO),
    WAITS("java.lang.UNIXProcess.waitFor(", JVM_IN_IO),
    WAITS(TOMCAT "util.net.NioEndpoint$NioSocketWrapper.", JVM_IN_IO),
    WAITS(JETTY "server.HttpInput.", JVM_IN_IO),
    WAITS(JETTY "server.HttpOutput.", JVM_IN_IO),
    MARKS("sun.nio.ch.", ROLE_SYSTEM_CALL),
    MARKS("sun.nio.fs.", ROLE_SYSTEM_CALL),
    MARKS("java.net.Socket", ROLE_SYSTEM_CALL),
    MARKS("java.net.Plain", ROLE_SYSTEM_CALL),
    MARKS("java.net.DualStackPlain", ROLE_SYSTEM_CALL),
    MARKS("java.net.Inet4AddressImpl.", ROLE_SYSTEM_CALL),
    MARKS("java.net.Inet6AddressImpl.", ROLE_SYSTEM_CALL),
    MARKS("java.io.FileInputStream.", ROLE_SYSTEM_CALL),
    MARKS("java.io.FileOutputStream.", ROLE_SYSTEM_CALL),
    MARKS("java.io.FileDescriptor.sync", ROLE_SYSTEM_CALL),
    MARKS("java.io.RandomAccessFile.", ROLE_SYSTEM_CALL),
    MARKS("java.lang.ProcessHandleImpl.waitForProcessExit", ROLE_SYSTEM_CALL),
    MARKS("java.lang.UNIXProcess.waitForProcessExit", ROLE_SYSTEM_CALL),
    MARKS("io.netty.channel.epoll.Native.", ROLE_SYSTEM_CALL),
    MARKS("io.netty.channel.kqueue.Native.", ROLE_SYSTEM_CALL),

    /* Code to look past for the place where the application waits. */
    LIBRARY("java."),
    LIBRARY("javax."),
    LIBRARY("jakarta."),
    LIBRARY("jdk."),
    LIBRARY("sun."),
    LIBRARY("com.sun."),
    LIBRARY("kotlin."),
    LIBRARY("kotlinx."),
    LIBRARY("scala."),
    LIBRARY("reactor."),
    LIBRARY("io.netty."),
    LIBRARY("com.google.common."),
    LIBRARY("com.zaxxer.hikari."),
    LIBRARY("com.mchange."),
    LIBRARY("com.alibaba.druid."),
    LIBRARY("org.apache.catalina."),
    LIBRARY("org.apache.commons."),
    LIBRARY("org.apache.coyote."),
    LIBRARY("org.apache.hc."),
    LIBRARY("org.apache.http."),
    LIBRARY("org.apache.ibatis."),
    LIBRARY("org.hibernate."),
    LIBRARY("org.jboss.threads."),
    LIBRARY("org.springframework."),
    LIBRARY(JETTY),
    LIBRARY(TOMCAT),
};

const struct frame_pattern *frame_pattern_find(const char *frame)
{
    const size_t length = strlen(frame);
    for (const struct frame_pattern *row = patterns; row < patterns + G_N_ELEMENTS(patterns);
         row++) {
        /* Most prefixes start alike, so their last letter tells them apart soonest. */
        if (row->length <= length && frame[row->length - 1] == row->prefix[row->length - 1] &&
            memcmp(frame, row->prefix, row->length) == 0) {
            return row;
        }
    }
    return NULL;
}
