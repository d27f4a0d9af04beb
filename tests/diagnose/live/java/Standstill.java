import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Shapes in which the main thread itself waits. None returns, so each says "ready" first. */
class Standstill extends Program {
    static final CountDownLatch done = new CountDownLatch(1);
    static volatile boolean isDone;

    static void ready() {
        System.out.println("ready");
    }

    static void latch() throws Exception {
        Hidden.failBefore(done::countDown);
        ready();
        done.await();
    }

    static void results() throws Exception {
        BlockingQueue<Integer> results = new LinkedBlockingQueue<>();
        Hidden.failBefore(() -> results.add(1));
        ready();
        results.take();
    }

    static void flag() {
        Hidden.failBefore(() -> isDone = true);
        ready();
        while (!isDone) {
            Hidden.nap();
        }
    }

    static void noShutdown() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        pool.submit(() -> 1).get();
        ready();
        pool.awaitTermination(Long.MAX_VALUE, TimeUnit.DAYS);
    }

    static void scheduler() throws Exception {
        ScheduledExecutorService pool = Executors.newScheduledThreadPool(1);
        pool.scheduleAtFixedRate(() -> isDone = true, 1, 1, TimeUnit.HOURS);
        ready();
        pool.awaitTermination(Long.MAX_VALUE, TimeUnit.DAYS);
    }

    static void timer() throws Exception {
        Executors.newScheduledThreadPool(1).schedule(done::countDown, 1, TimeUnit.HOURS);
        ready();
        done.await();
    }

    static void listener() throws Exception {
        new Thread(() -> call(System.in::read)).start();
        ready();
        done.await();
    }

    static void keepAlive() throws Exception {
        ready();
        new CountDownLatch(1).await();
    }

    static void keepAliveByName() {
        CompletableFuture<Void> never = new CompletableFuture<>();
        ready();
        never.join();
    }
}
