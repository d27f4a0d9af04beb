import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.*;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;

/** Designs whose second stage runs on `inner`: the requests' own pool, or with -Dfixed another. */
public final class Shapes {
    static final boolean fixed = Boolean.getBoolean("fixed");
    static final ExecutorService six = Executors.newFixedThreadPool(6);
    static final ExecutorService inner = fixed ? Executors.newFixedThreadPool(4) : six;
    static final BlockingQueue<Integer> events = new ArrayBlockingQueue<>(4);
    static final BlockingQueue<Object> connections =
            new ArrayBlockingQueue<>(3, false, List.of("a", "b", "c"));
    static final Object[] accounts = IntStream.range(0, 40).mapToObj(i -> new Object()).toArray();

    static void request(Callable<?> handler) throws Exception {
        six.submit(handler).get();
    }

    static void loop() throws Exception {
        request(() -> {
            for (int i = 0; i < 7; i++) {
                inner.submit(Designs::leaf).get();
            }
            return null;
        });
    }

    static void condition() throws Exception {
        ReentrantLock lock = new ReentrantLock();
        Condition changed = lock.newCondition();
        boolean[] done = {false};
        request(() -> {
            lock.lock();
            inner.execute(() -> {
                lock.lock();
                done[0] = true;
                changed.signal();
                lock.unlock();
            });
            while (!done[0]) {
                changed.await();
            }
            lock.unlock();
            return null;
        });
    }

    /** The child always ends first, so wait() is never called. */
    static void skippedWait() throws Exception {
        request(() -> {
            var done = new java.util.concurrent.atomic.AtomicBoolean();
            inner.execute(() -> {
                synchronized (done) {
                    done.set(true);
                    done.notifyAll();
                }
            });
            while (!done.get()) {
                Thread.onSpinWait();
            }
            synchronized (done) {
                while (!done.get()) {
                    done.wait();
                }
            }
            return null;
        });
    }

    static void barrier() throws Exception {
        ExecutorService pool = fixed ? Designs.cached : six;
        CyclicBarrier ready = new CyclicBarrier(3);
        List<Future<Integer>> parts = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            parts.add(pool.submit(() -> ready.await()));
        }
        for (Future<Integer> part : parts) {
            part.get();
        }
    }

    static void phaser() throws Exception {
        request(() -> {
            Phaser done = new Phaser(2);
            inner.execute(done::arrive);
            return done.arriveAndAwaitAdvance();
        });
    }

    static void produce(int capacity) throws Exception {
        BlockingQueue<Integer> rows = new ArrayBlockingQueue<>(capacity);
        Future<?> writer = six.submit(() -> {
            for (int i = 0; i < 5; i++) {
                rows.put(i);
            }
            return null;
        });
        Future<?> reader = six.submit(() -> {
            for (int i = 0; i < 5; i++) {
                rows.take();
            }
            return null;
        });
        writer.get();
        reader.get();
    }

    static void ownQueue() throws Exception {
        produce(fixed ? 5 : 2);
    }

    static void sharedQueue() throws Exception {
        six.submit(() -> {
            events.put(1);
            return inner.submit(() -> events.poll());
        }).get().get();
    }

    static int withLock(Object lock, Callable<Integer> work) throws Exception {
        synchronized (lock) {
            return work.call();
        }
    }

    static void fifthLock() throws Exception {
        for (int i = 0; i < 4; i++) {
            withLock(accounts[i], Designs::leaf);
        }
        request(() -> withLock(accounts[4], () -> inner.submit(Designs::leaf).get()));
        withLock(accounts[4], () -> inner.submit(Designs::leaf).get());
    }

    /** It waits on a fifth lock, which it has entered again at another place. */
    static void fifthMonitor() throws Exception {
        Object[] locks = IntStream.range(0, 5).mapToObj(i -> new Object()).toArray();
        for (Object lock : locks) {
            synchronized (lock) {
                if (lock == locks[4]) {
                    inner.submit(() -> withLock(lock, () -> {
                        lock.notifyAll();
                        return 0;
                    }));
                    synchronized (lock) {
                        lock.wait();
                    }
                }
            }
        }
    }

    static void transfer(int from, int to) {
        synchronized (accounts[fixed ? Math.min(from, to) : from]) {
            synchronized (accounts[fixed ? Math.max(from, to) : to]) {
                Designs.leaf();
            }
        }
    }

    static void manyLocks() throws Exception {
        request(() -> {
            for (int i = 0; i + 1 < accounts.length; i++) {
                transfer(i, i + 1);
            }
            transfer(31, 30);
            return null;
        });
    }

    static void parallelStream() throws Exception {
        request(() -> IntStream.range(0, 8).parallel().map(i -> {
            try {
                return inner.submit(Designs::leaf).get();
            } catch (InterruptedException | ExecutionException e) {
                throw new IllegalStateException(e);
            }
        }).sum());
    }

    static void streamOnCommonPool() {
        IntStream.range(0, 8).parallel().forEach(i -> {
            CountDownLatch done = new CountDownLatch(1);
            (fixed ? inner : ForkJoinPool.commonPool()).execute(done::countDown);
            try {
                done.await();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    static void queueOfConnections() throws Exception {
        request(() -> {
            Object first = connections.take();
            if (fixed) {
                connections.put(first);
            }
            connections.put(connections.take());
            if (!fixed) {
                connections.put(first);
            }
            return null;
        });
    }

    /** A pool for one job, which the job itself shuts down. */
    static final class Loader {
        final ExecutorService own = Executors.newFixedThreadPool(2);

        int load() throws Exception {
            try {
                return own.submit(Designs::leaf).get();
            } finally {
                own.shutdown();
            }
        }
    }

    static void oneJobPool() throws Exception {
        Loader[] loaders = {new Loader()};
        loaders[0].own.submit(loaders[0]::load).get();
    }

    static void handMadePool() throws Exception {
        BlockingQueue<Runnable> jobs = new LinkedBlockingQueue<>();
        for (int i = 0; i < 3; i++) {
            new Thread(() -> {
                try {
                    for (;;) {
                        jobs.take().run();
                    }
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                }
            }).start();
        }
        FutureTask<Integer> child = new FutureTask<>(Designs::leaf);
        FutureTask<Integer> parent = new FutureTask<>(() -> {
            (fixed ? inner : (Executor) jobs::add).execute(child);
            return child.get();
        });
        jobs.add(parent);
        parent.get(60, SECONDS);
    }

    /** It needs virtual threads, and a JDK on which a monitor pins them. */
    static void pinned() throws Exception {
        ExecutorService each = (ExecutorService) Executors.class
                .getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        Callable<Integer> fetch = () -> each.submit(Designs::leaf).get();
        each.submit(fixed ? fetch : () -> withLock(new Object(), fetch)).get();
    }
}
