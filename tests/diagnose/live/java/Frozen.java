import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListeningExecutorService;
import com.google.common.util.concurrent.MoreExecutors;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** Freezes that the JVM's objects prove. */
class Frozen extends Program {
    static class Price implements Callable<Integer> {
        @Override
        public Integer call() {
            return 1;
        }
    }

    static int quote(ExecutorService pool) throws Exception {
        return pool.submit(new Price()).get();
    }

    static void nested() throws Exception {
        ExecutorService pool = pool("nested", 3);
        together(pool, 3, () -> quote(pool));
    }

    static int tax() {
        return 1;
    }

    static void lambdas() throws Exception {
        ExecutorService pool = pool("lambdas", 1);
        together(pool, 1, () -> pool.submit(() -> 1).get());
    }

    static void reference() throws Exception {
        ExecutorService pool = pool("reference", 1);
        together(pool, 1, () -> CompletableFuture.supplyAsync(Frozen::tax, pool).join());
    }

    static void scheduled() throws Exception {
        ScheduledExecutorService pool = Executors.newScheduledThreadPool(2, named("scheduled"));
        together(pool, 2, () -> pool.schedule(new Price(), 1, TimeUnit.HOURS).get());
    }

    static void fanOut() throws Exception {
        ExecutorService pool = pool("fanOut", 2);
        together(pool, 2, () -> pool.invokeAll(List.of(new Price(), new Price())));
    }

    static void allOf() throws Exception {
        ExecutorService pool = pool("allOf", 2);
        together(pool, 2, () -> CompletableFuture.allOf(
                new CompletableFuture<>(),
                CompletableFuture.supplyAsync(() -> 1, pool).thenApply(n -> n + 1)).join());
    }

    static void compose() throws Exception {
        ExecutorService pool = pool("compose", 2);
        together(pool, 2, () -> CompletableFuture.completedFuture(1)
                .thenCompose(n -> CompletableFuture.supplyAsync(() -> n, pool))
                .thenApplyAsync(n -> n, pool)
                .get());
    }

    /** The awaited steps are running, so only the stacks lead to them. */
    static void twoPools() throws Exception {
        ExecutorService front = pool("twoPools", 2);
        ExecutorService back = pool("back", 2);
        together(front, 2, () -> CompletableFuture.supplyAsync(
                () -> CompletableFuture.supplyAsync(() -> 1, front).join(), back).join());
    }

    static void guava() throws Exception {
        ListeningExecutorService pool = MoreExecutors.listeningDecorator(pool("guava", 2));
        together(pool, 2, () -> Futures.transform(
                Futures.allAsList(pool.submit(new Price()), pool.submit(new Price())),
                List::size, MoreExecutors.directExecutor()).get());
    }

    /** Both the threads and the tasks are wrapped. */
    static void decorated() throws Exception {
        ThreadFactory names = named("decorated");
        ThreadFactory wrapping = worker -> names.newThread(() -> worker.run());
        ExecutorService pool = new ThreadPoolExecutor(
                2, 2, 1, TimeUnit.HOURS, new LinkedBlockingQueue<>(), wrapping) {
            @Override
            public void execute(Runnable task) {
                super.execute(() -> task.run());
            }
        };
        together(pool, 2, () -> quote(pool));
    }

    static void forkJoin() throws Exception {
        ForkJoinPool pool = new ForkJoinPool(1, own -> {
            ForkJoinWorkerThread thread =
                    ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(own);
            thread.setName("forkJoin-1");
            return thread;
        }, null, false);
        // No barrier here: a worker that waits at one adds a spare thread, which may run the task.
        CountDownLatch submitted = new CountDownLatch(1);
        pool.execute(() -> call(() -> {
            FutureTask<Integer> task = new FutureTask<>(new Price());
            pool.execute(task);
            submitted.countDown();
            return task.get();
        }));
        submitted.await();
    }

    static void blockingSubmit() throws Exception {
        ExecutorService pool = new ThreadPoolExecutor(
                2, 2, 1, TimeUnit.HOURS, new ArrayBlockingQueue<>(1), named("blockingSubmit"),
                (task, own) -> call(() -> {
                    own.getQueue().put(task);
                    return 1;
                }));
        together(pool, 2, () -> List.of(pool.submit(new Price()), pool.submit(new Price())));
    }

    /** The pool has idle threads throughout. */
    static void mutual() throws Exception {
        ThreadPoolExecutor pool = (ThreadPoolExecutor) pool("mutual", 5);
        pool.prestartAllCoreThreads();
        CountDownLatch known = new CountDownLatch(1);
        Future<?>[] pair = new Future<?>[2];
        for (int i = 0; i < 2; i++) {
            int other = 1 - i;
            pair[i] = pool.submit(() -> {
                known.await();
                return pair[other].get();
            });
        }
        known.countDown();
    }

    static void monitor() throws Exception {
        ExecutorService pool = pool("monitor", 4);
        Object ledger = new Object();
        together(pool, 1, () -> {
            synchronized (ledger) {
                return pool.submit(() -> {
                    synchronized (ledger) {
                        return 1;
                    }
                }).get();
            }
        });
    }

    static void locks() throws Exception {
        ExecutorService pool = pool("locks", 4);
        ReentrantLock[] pair = {new ReentrantLock(), new ReentrantLock()};
        CyclicBarrier both = new CyclicBarrier(2);
        for (int i = 0; i < 2; i++) {
            int own = i;
            together(pool, 1, () -> {
                pair[own].lock();
                both.await();
                pair[1 - own].lock();
                return 1;
            });
        }
    }

    static void joinedThread() throws Exception {
        ExecutorService pool = pool("joinedThread", 1);
        together(pool, 1, () -> {
            Thread helper = new Thread(() -> call(() -> quote(pool)), "helper");
            helper.start();
            helper.join();
            return 1;
        });
    }

    static final ExecutorService initializers = pool("initializer", 3);

    static class Rates {
        static final int FIRST = call(() -> 1);

        static {
            try {
                initializers.submit(Rates::first).get();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }

        static int first() {
            return FIRST;
        }
    }

    static void initializer() {
        initializers.submit(() -> Rates.FIRST);
    }
}
