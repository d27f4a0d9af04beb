import java.util.Map;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Loops in `pool` on a flag that a task of `inner` sets, which neither they nor their submitter
 * started. -Dfixed repairs each as it does the designs of Shapes.
 */
public final class Flags {
    static final ExecutorService pool = Shapes.six;
    static final ExecutorService inner = Shapes.inner;
    static volatile boolean ready;
    static volatile boolean early;
    static volatile boolean refreshing;
    static volatile boolean compacting;
    static volatile boolean warm;
    static volatile boolean running = true;
    static volatile boolean open;

    static void elsewhere(Callable<?> work) throws Exception {
        FutureTask<?> task = new FutureTask<>(work);
        new Thread(task).start();
        task.get();
    }

    static void meet(Runnable loop, Runnable setter) throws Exception {
        Future<?> poller = pool.submit(loop);
        elsewhere(() -> inner.submit(setter).get());
        poller.get();
    }

    static void field() throws Exception {
        meet(() -> {
            while (!ready) {
                Thread.yield();
            }
        }, () -> ready = true);
    }

    static void atomic() throws Exception {
        AtomicInteger missing = new AtomicInteger(1);
        meet(() -> {
            while (missing.get() > 0) {
                Thread.onSpinWait();
            }
        }, () -> missing.decrementAndGet());
    }

    static final class Slot {
        private volatile String value;

        boolean isFilled() {
            return value != null;
        }

        void fill() {
            value = "full";
        }
    }

    static void getter() throws Exception {
        Slot slot = new Slot();
        meet(() -> {
            while (!slot.isFilled()) {
                Thread.yield();
            }
        }, slot::fill);
    }

    /** The loop is over before the flag is first set. */
    static void heldFlag() throws Exception {
        pool.submit(() -> {
            while (refreshing) {
                Thread.yield();
            }
        }).get();
        elsewhere(() -> {
            refreshing = true;
            inner.submit(Designs::leaf).get();
            return refreshing = false;
        });
    }

    /** Only chance put the setter first. */
    static void setFirst() throws Exception {
        elsewhere(() -> inner.submit(() -> early = true).get());
        pool.submit(() -> {
            while (!early) {
                Thread.yield();
            }
        }).get();
    }

    static void inMap() throws Exception {
        Map<String, String> results = new ConcurrentHashMap<>();
        Future<?> poller = Designs.five.submit(() -> {
            while (!results.containsKey("a")) {
                Thread.yield();
            }
        });
        elsewhere(() -> (Shapes.fixed ? inner : Designs.five).submit(() -> results.put("a", "b")).get());
        poller.get();
    }

    static void worksMeanwhile() throws Exception {
        meet(() -> {
            while (!warm) {
                Designs.leaf();
                Thread.yield();
            }
        }, () -> warm = true);
    }

    /** The submitter sets the flag, but first needs the pool that the loop is in. */
    static void parentSets() throws Exception {
        Future<?> poller = pool.submit(() -> {
            while (!open) {
                Thread.yield();
            }
        });
        inner.submit(Designs::leaf).get();
        open = true;
        poller.get();
    }

    /** None of these loops needs a thread of its pool, though other tasks run there. */
    static void healthy() throws Exception {
        AtomicBoolean fromOutside = new AtomicBoolean();
        Future<?> poller = pool.submit(() -> {
            while (!fromOutside.get()) {
                Thread.yield();
            }
        });
        Future<?> service = pool.submit(() -> {
            while (running) {
                Designs.leaf();
                Thread.yield();
            }
        });
        pool.submit(() -> {
            compacting = true;
            compacting = false;
        }).get();
        new Thread(() -> fromOutside.set(true)).start();
        poller.get();
        pool.submit(() -> {
            while (compacting) {
                Thread.yield();
            }
            running = false;
        }).get();
        service.get();
    }
}
