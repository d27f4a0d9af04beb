import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.StampedLock;

/** Waits of a program's own making, which -Dfixed repairs as it does those of Shapes. */
public final class HandMade {
    static final ExecutorService pool = Shapes.six;
    static final ExecutorService inner = Shapes.inner;
    static final StampedLock prices = new StampedLock();
    static final Semaphore seats = new Semaphore(3);
    static volatile boolean ready;
    static int failures;

    static void nap() {
        try {
            Thread.sleep(1);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Lets a child end first, in a way that is not taken for a wait. */
    static void outlast(AtomicBoolean ended) {
        for (int i = 0; i < 60_000 && !ended.get(); i++) {
            nap();
        }
    }

    static void asks() throws Exception {
        pool.submit(() -> {
            Future<Integer> child = inner.submit(Designs::leaf);
            while (!child.isDone()) {
                Thread.yield();
            }
            return new StringBuilder(child.get() > 0 ? "some" : "none");
        }).get();
    }

    static void asksAll() throws Exception {
        pool.submit(() -> {
            List<Future<Integer>> children = List.of(inner.submit(Designs::leaf));
            while (!children.stream().allMatch(Future::isDone)) {
                nap();
            }
        }).get();
    }

    /** Returns the flag that the child has set. */
    static AtomicBoolean unparkedByChild() {
        Thread waiter = Thread.currentThread();
        AtomicBoolean done = new AtomicBoolean();
        inner.execute(() -> {
            LockSupport.unpark(waiter);
            done.set(true);
        });
        outlast(done);
        return done;
    }

    /** The flag is always set before the loop, which so never parks. */
    static void parks() throws Exception {
        pool.submit(() -> {
            AtomicBoolean done = unparkedByChild();
            while (!done.get()) {
                LockSupport.park();
            }
        }).get();
    }

    static void parksOnce() throws Exception {
        pool.submit(() -> {
            unparkedByChild();
            LockSupport.park();
        }).get();
    }

    static void exchanges() throws Exception {
        pool.submit(() -> {
            Exchanger<String> swap = new Exchanger<>();
            inner.submit(() -> swap.exchange("full"));
            return swap.exchange("empty");
        }).get();
    }

    @SuppressWarnings("serial")
    static final class Gate extends AbstractQueuedSynchronizer {
        @Override
        protected int tryAcquireShared(int unused) {
            return getState() - 1;
        }

        @Override
        protected boolean tryReleaseShared(int unused) {
            setState(1);
            return true;
        }
    }

    static void ownLatch() throws Exception {
        pool.submit(() -> {
            Gate gate = new Gate();
            inner.execute(() -> gate.releaseShared(1));
            gate.acquireShared(1);
        }).get();
    }

    static CompletableFuture<Integer> endedOn(Executor executor) {
        CompletableFuture<Integer> source = CompletableFuture.supplyAsync(Designs::leaf, executor);
        for (int i = 0; i < 60_000 && source.getNow(0) == 0; i++) {
            nap();
        }
        return source;
    }

    static int enrich(int value) {
        return CompletableFuture.supplyAsync(Designs::leaf, inner).join();
    }

    /** The callback runs here, but under load it would run in the pool. */
    static void blockingCallback() {
        endedOn(pool).thenApply(HandMade::enrich).join();
    }

    static void batched() throws Exception {
        ScheduledExecutorService writers = Designs.timer;
        Queue<CompletableFuture<Integer>> batch = new ConcurrentLinkedQueue<>();
        (Shapes.fixed ? Executors.newScheduledThreadPool(1) : writers).scheduleAtFixedRate(() -> {
            for (var write = batch.poll(); write != null; write = batch.poll()) {
                write.complete(1);
            }
        }, 0, 10, TimeUnit.MILLISECONDS);
        writers.submit(() -> {
            CompletableFuture<Integer> write = new CompletableFuture<>();
            batch.add(write);
            return write.join();
        }).get();
    }

    static void drains() throws Exception {
        pool.submit(() -> {
            Semaphore inFlight = new Semaphore(2);
            inFlight.acquire();
            inner.execute(() -> inFlight.release());
            inFlight.acquire(2);
            return null;
        }).get();
    }

    /** The callback runs at once, in the task that then waits for it. */
    static void earlyCallback() throws Exception {
        pool.submit(() -> {
            CompletableFuture<Integer> source = endedOn(inner);
            CompletableFuture<Integer> result = new CompletableFuture<>();
            source.thenAccept(result::complete);
            return result.join();
        }).get();
    }

    /** Readers fill the pool that the writer needs. */
    static void stamped() throws Exception {
        pool.submit(() -> prices.unlockRead(prices.readLock())).get();
        long stamp = prices.tryConvertToWriteLock(prices.readLock());
        inner.submit(Designs::leaf).get();
        prices.unlock(stamp);
    }

    static void insists() throws Exception {
        pool.submit(() -> {
            seats.acquire();
            if (Shapes.fixed) {
                seats.release();
            }
            while (!seats.tryAcquire()) {
                nap();
            }
            seats.release(Shapes.fixed ? 1 : 2);
            return null;
        }).get();
    }

    static void flag() throws Exception {
        pool.submit(() -> {
            inner.execute(() -> ready = true);
            while (!ready) {
                nap();
            }
        }).get();
    }

    static void siblingFlag() throws Exception {
        AtomicBoolean done = new AtomicBoolean();
        Future<?> spinner = pool.submit(() -> {
            while (!done.get()) {
                continue;
            }
        });
        inner.execute(() -> done.set(true));
        spinner.get();
    }

    static void readsThroughWait() throws Exception {
        StampedLock stock = new StampedLock();
        pool.submit(() -> stock.unlockWrite(stock.writeLock())).get();
        stock.asReadLock().lock();
        inner.submit(Designs::leaf).get();
        stock.asReadLock().unlock();
    }

    static boolean send() {
        return ++failures % 3 == 0;
    }

    static int flaky() throws IOException {
        if (++failures % 3 != 0) {
            throw new IOException("try again");
        }
        return 1;
    }

    /** None of these loops waits for the task that is started before them. */
    static void paced() throws Exception {
        pool.submit(() -> {
            pool.execute(Designs::leaf);
            for (int i = 0; i < 3; i++) {
                Thread.sleep(1);
            }
            for (long delay = 1; failures == 0 && delay < 4; delay *= 2) {
                Thread.sleep(delay);
            }
            for (long delay = 1; !send(); delay = Math.min(2 * delay, 4)) {
                Thread.sleep(delay);
            }
            for (String row : List.of("a", "b")) {
                Thread.sleep(row.length());
            }
            while (true) {
                try {
                    if (flaky() > 0) {
                        return null;
                    }
                } catch (IOException e) {
                    Thread.sleep(1);
                }
            }
        }).get();
    }
}
