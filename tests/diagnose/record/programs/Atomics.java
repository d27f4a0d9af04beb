import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.*;

/**
 * Locks that are built from atomics. A caller holds one while it waits for `inner`, and the tasks
 * of `pool` spin for it. -Dfixed repairs each as it does the designs of Shapes.
 */
public final class Atomics {
    static final ExecutorService pool = Shapes.six;
    static final ExecutorService inner = Shapes.inner;
    static final AtomicBoolean busy = new AtomicBoolean();
    static final AtomicBoolean swapped = new AtomicBoolean();
    static final AtomicBoolean tested = new AtomicBoolean();
    static final AtomicBoolean helped = new AtomicBoolean();
    static final AtomicBoolean claimed = new AtomicBoolean();
    static final AtomicReference<Thread> owner = new AtomicReference<>();
    static final AtomicLong phase = new AtomicLong(1);
    static final AtomicInteger tickets = new AtomicInteger();
    static final AtomicInteger serving = new AtomicInteger();
    static final AtomicInteger seats = new AtomicInteger(1);
    static final AtomicInteger visitors = new AtomicInteger();
    static final AtomicReference<Node> top = new AtomicReference<>();
    static final Word word = new Word();

    static void guard(Runnable lock, Runnable unlock) throws Exception {
        pool.submit(() -> {
            lock.run();
            unlock.run();
        }).get();
        lock.run();
        inner.submit(Designs::leaf).get();
        unlock.run();
    }

    static void compares() throws Exception {
        guard(() -> {
            while (!busy.compareAndSet(false, true)) {
                HandMade.nap();
            }
        }, () -> busy.set(false));
    }

    static void swaps() throws Exception {
        guard(() -> {
            while (swapped.getAndSet(true)) {
                continue;
            }
        }, () -> swapped.lazySet(false));
    }

    static void testsFirst() throws Exception {
        guard(() -> {
            while (!tested.compareAndSet(false, true)) {
                while (tested.get()) {
                    Thread.onSpinWait();
                }
            }
        }, () -> tested.set(false));
    }

    static void owns() throws Exception {
        guard(() -> {
            Thread self = Thread.currentThread();
            for (int spins = 0; !owner.compareAndSet(null, self); spins++) {
                if (spins > 100) {
                    Thread.yield();
                }
            }
        }, () -> owner.compareAndSet(Thread.currentThread(), null));
    }

    /** The second write does not free it. */
    static void phases() throws Exception {
        guard(() -> {
            boolean isMine = false;
            while (!isMine) {
                isMine = phase.compareAndSet(1, 2);
            }
            phase.set(3);
        }, () -> phase.set(1));
    }

    static boolean tryLock() {
        return helped.compareAndSet(false, true);
    }

    static void helper() throws Exception {
        guard(() -> {
            while (!tryLock()) {
                Thread.yield();
            }
        }, () -> helped.set(false));
    }

    static final class Word {
        volatile int state;
        final VarHandle handle;

        Word() {
            try {
                handle = MethodHandles.lookup().findVarHandle(Word.class, "state", int.class);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }

        void lock() {
            while (!handle.compareAndSet(this, 0, 1)) {
                Thread.onSpinWait();
            }
        }

        void unlock() {
            state = 0;
        }
    }

    static void handle() throws Exception {
        guard(word::lock, word::unlock);
    }

    /** The holder only tries, and only the pool's tasks spin. */
    static void claims() throws Exception {
        pool.submit(() -> {
            while (!claimed.compareAndSet(false, true)) {
                Thread.yield();
            }
            claimed.set(false);
        }).get();
        if (claimed.compareAndSet(false, true)) {
            inner.submit(Designs::leaf).get();
            claimed.set(false);
        }
    }

    static void ticket() throws Exception {
        guard(() -> {
            int mine = tickets.getAndIncrement();
            while (serving.get() != mine) {
                Thread.yield();
            }
        }, () -> serving.incrementAndGet());
    }

    static void counted() throws Exception {
        guard(() -> {
            while (true) {
                int free = seats.get();
                if (free > 0 && seats.compareAndSet(free, free - 1)) {
                    return;
                }
            }
        }, () -> seats.incrementAndGet());
    }

    static void frozen() throws Exception {
        Runnable lock = () -> {
            while (!busy.compareAndSet(false, true)) {
                HandMade.nap();
            }
        };
        lock.run();
        pool.submit(lock).get();
    }

    static void add(int amount) {
        int seen = visitors.get();
        while (!visitors.compareAndSet(seen, seen + amount)) {
            Thread.onSpinWait();
            seen = visitors.get();
        }
    }

    static final class Node {
        Node next;
    }

    static void push() {
        Node node = new Node();
        do {
            node.next = top.get();
        } while (!top.compareAndSet(node.next, node));
    }

    static void pop() {
        while (true) {
            Node first = top.get();
            if (first == null || top.compareAndSet(first, first.next)) {
                return;
            }
            Thread.yield();
        }
    }

    /** Each of these changes an atomic and later changes it back, but keeps nobody out. */
    static void lockFree() throws Exception {
        guard(() -> add(1), () -> add(-1));
        guard(Atomics::push, Atomics::pop);
        AtomicBoolean once = new AtomicBoolean();
        guard(() -> {
            for (String row : new String[] {"a", "b"}) {
                if (once.compareAndSet(false, true)) {
                    break;
                }
            }
        }, () -> once.set(false));
    }
}
