import static java.util.concurrent.CompletableFuture.supplyAsync;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.List;
import java.util.concurrent.*;
import java.util.concurrent.locks.ReentrantLock;

/** Each argument names a design, here or as Class.method, and a thread sends it one request. */
public final class Designs {
    static final ExecutorService three = Executors.newFixedThreadPool(3);
    static final ExecutorService five = Executors.newFixedThreadPool(5);
    static final ExecutorService cached = Executors.newCachedThreadPool();
    static final ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);
    static final Semaphore admission = new Semaphore(2);
    static final Object monitor = new Object();
    static final ReentrantLock lock = new ReentrantLock();

    static int leaf() {
        return 1;
    }

    static int outer(ExecutorService pool) throws Exception {
        Thread.sleep(20);
        return pool.submit(Designs::leaf).get(); // the nested wait
    }

    static void nested() throws Exception {
        three.submit(() -> outer(three)).get();
    }

    static void separate() throws Exception {
        three.submit(() -> outer(five)).get();
    }

    static void timed() throws Exception {
        three.submit(() -> three.submit(Designs::leaf).get(30, SECONDS)).get();
    }

    static void invokeAll() throws Exception {
        five.submit(() -> five.invokeAll(List.of(Designs::leaf, Designs::leaf))).get();
    }

    static void completionService() throws Exception {
        five.submit(() -> {
            CompletionService<Integer> service = new ExecutorCompletionService<>(five);
            service.submit(Designs::leaf);
            return service.take().get();
        }).get();
    }

    static void latch() throws Exception {
        three.submit(() -> {
            CountDownLatch done = new CountDownLatch(1);
            three.execute(done::countDown);
            done.await();
            return null;
        }).get();
    }

    static void composed() throws Exception {
        three.submit(() -> supplyAsync(Designs::leaf, five)
                .thenCompose(x -> supplyAsync(Designs::leaf, three)).join()).get();
    }

    static void asyncStage() throws Exception {
        three.submit(() -> supplyAsync(Designs::leaf, five)
                .thenApplyAsync(x -> x + 1, three).join()).get();
    }

    static synchronized int guarded() {
        return 1;
    }

    static void monitorHeld() throws Exception {
        three.submit(Designs::guarded).get();
        synchronized (Designs.class) {
            three.submit(Designs::leaf).get();
        }
    }

    static void lockOrder() {
        lock.lock();
        synchronized (monitor) {
            lock.unlock();
        }
        synchronized (monitor) {
            lock.lock();
            lock.unlock();
        }
    }

    static void continuations() {
        CompletableFuture<Integer> first = supplyAsync(Designs::leaf, three);
        CompletableFuture<Integer> second = first.thenApplyAsync(x -> x + 1, three);
        CompletableFuture.allOf(first, second)
                .thenApplyAsync(none -> first.join() + second.join(), three).join();
    }

    static void cachedPool() throws Exception {
        cached.submit(() -> outer(cached)).get();
    }

    static void ownPool() throws Exception {
        ExecutorService own = Executors.newFixedThreadPool(2);
        own.submit(() -> outer(own)).get();
        own.shutdown();
    }

    static void timerCompletes() throws Exception {
        five.submit(() -> {
            CompletableFuture<Integer> later = new CompletableFuture<>();
            timer.schedule(() -> later.complete(1), 5, MILLISECONDS);
            return later.get();
        }).get();
    }

    static void admitted() throws Exception {
        admission.acquire();
        try {
            nested();
        } finally {
            admission.release();
        }
    }

    static void handedOver() throws Exception {
        admission.acquire();
        three.submit(() -> {
            try {
                return outer(three);
            } finally {
                admission.release();
            }
        }).get();
    }

    static void turnedAway() throws Exception {
        three.submit(() -> {
            if (admission.tryAcquire()) {
                outer(three);
                admission.release();
            }
            return null;
        }).get();
    }

    static void earlierSibling() throws Exception {
        Future<Integer> first = five.submit(Designs::leaf);
        five.submit(() -> first.get()).get();
    }

    static void virtualThreads() throws Exception {
        ExecutorService each = (ExecutorService) Executors.class
                .getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        three.submit(() -> each.submit(() -> outer(three)).get()).get();
    }

    static void frozen() throws Exception {
        ExecutorService one = Executors.newSingleThreadExecutor();
        one.submit(() -> outer(one)).get();
    }

    public static void main(String[] designs) throws Exception {
        for (String design : designs) {
            Thread client = new Thread(() -> {
                try {
                    String[] names = (design.contains(".") ? design : "Designs." + design).split("\\.");
                    Class.forName(names[0]).getDeclaredMethod(names[1]).invoke(null);
                } catch (ReflectiveOperationException e) {
                    e.printStackTrace();
                    System.exit(9);
                }
            });
            client.start();
            client.join();
        }
        System.out.println("finished");
        System.exit(0);
    }
}
