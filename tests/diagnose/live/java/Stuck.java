import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

/** Freezes that cannot be proved, and stalls that will end by themselves. */
class Stuck extends Program {
    static void latch() throws Exception {
        ExecutorService pool = pool("latch", 2);
        together(pool, 2, () -> {
            CountDownLatch done = new CountDownLatch(1);
            pool.execute(done::countDown);
            done.await();
            return 1;
        });
    }

    static void promise() throws Exception {
        ExecutorService pool = pool("promise", 2);
        together(pool, 2, () -> {
            CompletableFuture<Integer> answer = new CompletableFuture<>();
            pool.execute(() -> answer.complete(1));
            return answer.join();
        });
    }

    static void permits() throws Exception {
        Semaphore permits = new Semaphore(2);
        CyclicBarrier both = new CyclicBarrier(2);
        together(pool("permits", 5), 2, () -> {
            permits.acquire();
            both.await();
            permits.acquire();
            return 1;
        });
    }

    static HikariDataSource database(int connections) {
        HikariDataSource database = new HikariDataSource();
        database.setJdbcUrl("jdbc:h2:mem:;DB_CLOSE_ON_EXIT=FALSE");
        database.setMaximumPoolSize(connections);
        database.setConnectionTimeout(0);
        return database;
    }

    static void connections() throws Exception {
        HikariDataSource database = database(2);
        CyclicBarrier all = new CyclicBarrier(3);
        together(pool("connections", 5), 2, () -> {
            try (Connection first = database.getConnection()) {
                all.await();
                return database.getConnection().isClosed() || first.isClosed();
            }
        });
        all.await();
    }

    static void timed() throws Exception {
        ExecutorService pool = pool("timed", 2);
        together(pool, 2, () -> pool.submit(() -> 1).get(1, TimeUnit.HOURS));
    }

    static void orTimeout() throws Exception {
        ExecutorService pool = pool("orTimeout", 2);
        together(pool, 2, () -> CompletableFuture.supplyAsync(() -> 1, pool)
                .orTimeout(1, TimeUnit.HOURS).thenApply(n -> n).join());
    }

    static void watchdog() throws Exception {
        ExecutorService pool = pool("watchdog", 1);
        together(pool, 1, () -> {
            Future<Integer> child = pool.submit(() -> 1);
            Executors.newScheduledThreadPool(1)
                    .schedule(() -> child.cancel(true), 1, TimeUnit.HOURS);
            return child.get();
        });
    }

    static void discarded() throws Exception {
        ExecutorService full = new ThreadPoolExecutor(
                1, 1, 1, TimeUnit.HOURS, new SynchronousQueue<>(), named("full"),
                new ThreadPoolExecutor.DiscardPolicy());
        together(full, 1, () -> new SynchronousQueue<>().take());
        together(pool("discarded", 3), 1, () -> full.submit(() -> 1).get());
    }

    static void deadOwner() throws Exception {
        ReentrantLock lock = new ReentrantLock();
        Thread careless = new Thread(lock::lock, "careless");
        careless.start();
        careless.join();
        together(pool("deadOwner", 3), 1, () -> {
            lock.lock();
            return 1;
        });
    }

    static void upgrade() throws Exception {
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        together(pool("upgrade", 3), 1, () -> {
            lock.readLock().lock();
            lock.writeLock().lock();
            return 1;
        });
    }

    static void consumers() throws Exception {
        ExecutorService pool = pool("consumers", 2);
        BlockingQueue<Integer> input = new LinkedBlockingQueue<>();
        together(pool, 2, () -> input.take());
        pool.execute(() -> input.add(1));
    }

    static void timedConsumers() throws Exception {
        ExecutorService pool = pool("timedConsumers", 2);
        together(pool, 2, () -> {
            synchronized (pool) {
                pool.wait(3_600_000);
            }
            return 1;
        });
        pool.execute(() -> {});
    }

    static void stamped() throws Exception {
        ExecutorService pool = pool("stamped", 3);
        StampedLock lock = new StampedLock();
        together(pool, 1, () -> lock.writeLock() + pool.submit(() -> lock.readLock()).get());
    }

    static void ownEnd() throws Exception {
        ExecutorService pool = pool("ownEnd", 3);
        together(pool, 1, () -> {
            pool.shutdown();
            return pool.awaitTermination(1, TimeUnit.HOURS);
        });
    }

    static TimerTask timerTask(Callable<?> work) {
        return new TimerTask() {
            @Override
            public void run() {
                call(work);
            }
        };
    }

    static void timer() {
        Timer timer = new Timer("timer");
        CompletableFuture<Integer> answer = new CompletableFuture<>();
        timer.schedule(timerTask(() -> {
            timer.schedule(timerTask(() -> answer.complete(1)), 0);
            return answer.join();
        }), 0);
    }

    static int poll(Future<Integer> child) throws Exception {
        while (!child.isDone()) {
            Thread.sleep(10);
        }
        return child.get();
    }

    static void polling() throws Exception {
        ExecutorService pool = pool("polling", 2);
        together(pool, 2, () -> poll(pool.submit(() -> 1)));
    }

    static void lost() throws Exception {
        together(pool("lost", 3), 1, () -> new FutureTask<>(() -> 1).get());
    }

    static void watchingThread() throws Exception {
        ExecutorService pool = pool("watchingThread", 1);
        together(pool, 1, () -> {
            Future<Integer> child = pool.submit(() -> 1);
            new Thread(() -> child.cancel(slowly() > 0), "watcher").start();
            return child.get();
        });
    }
}
