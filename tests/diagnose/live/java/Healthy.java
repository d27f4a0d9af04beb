import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** Pools that look starved and are not. Each is full, and most have tasks queued. */
class Healthy extends Program {
    static void slowNeighbour() throws Exception {
        ExecutorService pool = new ThreadPoolExecutor(
                3, 7, 1, TimeUnit.HOURS, new ArrayBlockingQueue<>(20), named("slowNeighbour"),
                new ThreadPoolExecutor.CallerRunsPolicy());
        ExecutorService slow = pool("slow", 1);
        together(pool, 3, () -> slow.submit(Program::slowly).get());
        pool.execute(() -> {});
        pool.execute(() -> {});
    }

    static void runningStep() throws Exception {
        ExecutorService pool = pool("runningStep", 2);
        ExecutorService slow = pool("step", 2);
        together(pool, 2, () -> CompletableFuture.supplyAsync(Program::slowly, slow).join());
        pool.execute(() -> {});
    }

    /** One of the two sources is stuck in this same pool, but the other is enough. */
    static void either() throws Exception {
        ExecutorService pool = pool("either", 1);
        ExecutorService slow = pool("other", 1);
        together(pool, 1, () -> CompletableFuture.anyOf(
                CompletableFuture.supplyAsync(() -> 1, pool),
                CompletableFuture.supplyAsync(Program::slowly, slow)).join());
    }

    static void slowLatch() throws Exception {
        ExecutorService pool = pool("slowLatch", 2);
        ExecutorService slow = pool("counter", 2);
        together(pool, 2, () -> {
            CountDownLatch done = new CountDownLatch(1);
            slow.execute(() -> {
                slowly();
                done.countDown();
            });
            done.await();
            return 1;
        });
        pool.execute(() -> {});
    }

    static void outsidePromise() throws Exception {
        together(pool("outsidePromise", 2), 2, () -> {
            CompletableFuture<Integer> reply = new CompletableFuture<>();
            Hidden.registry.add(reply);
            return reply.join();
        });
    }

    static void slowPermit() throws Exception {
        Semaphore permits = new Semaphore(1);
        together(pool("slowPermit", 3), 3, () -> {
            permits.acquire();
            return slowly();
        });
    }

    static void slowConnection() throws Exception {
        HikariDataSource database = Stuck.database(1);
        CountDownLatch borrowed = new CountDownLatch(1);
        together(pool("slowConnection", 3), 3, () -> {
            try (Connection connection = database.getConnection()) {
                borrowed.countDown();
                return slowly() + "" + connection;
            }
        });
        borrowed.await();
    }

    static void slowMonitor() throws Exception {
        Object ledger = new Object();
        together(pool("slowMonitor", 3), 3, () -> {
            synchronized (ledger) {
                return slowly();
            }
        });
    }

    /** Waits of every provable kind that keep beginning and ending, on short-lived threads. */
    static void churn() throws Exception {
        ExecutorService front = pool("churn", 4);
        ExecutorService back = pool("churnBack", 2);
        ExecutorService spare = pool("spare", 5);
        ExecutorService brief = new ThreadPoolExecutor(
                0, 2, 1, TimeUnit.NANOSECONDS, new ArrayBlockingQueue<>(64), named("brief"));
        ForkJoinPool forks = new ForkJoinPool(2);
        ReentrantLock lock = new ReentrantLock();
        together(front, 4, () -> {
            while (true) {
                back.submit(() -> brief.submit(() -> 1).get()).get();
                spare.submit(() -> spare.submit(() -> 1).get()).get();
                CompletableFuture.supplyAsync(() -> 1, back).thenApplyAsync(n -> n, forks).join();
                lock.lock();
                synchronized (lock) {
                    back.submit(() -> 1).get();
                }
                lock.unlock();
            }
        });
    }

    static void virtualThreads() throws Exception {
        ExecutorService pool = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        together(pool, 1, Program::slowly);
    }

    static void interruptNested() {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().startsWith("nested-")) {
                thread.setUncaughtExceptionHandler((own, cause) -> {});
                thread.interrupt();
            }
        }
    }

    static void collectGarbage() {
        System.gc();
    }

    static void slowPolling() throws Exception {
        ExecutorService pool = pool("slowPolling", 2);
        ExecutorService slow = pool("polled", 1);
        together(pool, 2, () -> Stuck.poll(slow.submit(Program::slowly)));
        pool.execute(() -> {});
    }
}
