import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** One try of one design, with its own pools and permits and with jitter from one seed. */
final class Play {
    /** Whether every task on this thread is of a stage with no pinned step. */
    static final ThreadLocal<Boolean> MAY_YIELD = ThreadLocal.withInitial(() -> true);
    /** Whether a task on this thread is past a pinned acquire, which stands for `synchronized`. */
    static final ThreadLocal<Boolean> IN_MONITOR = ThreadLocal.withInitial(() -> false);

    private static final ScheduledExecutorService TIMER =
        Executors.newSingleThreadScheduledExecutor(Play::daemon);
    private static final int[] PAUSES_MICROS = {0, 0, 0, 0, 100, 700, 3000};

    final Design design;
    final List<Semaphore> permits = new ArrayList<>();
    final int timeoutsInFour;

    private final List<RealPool> pools = new ArrayList<>();
    private final ExecutorService ownThreads = Executors.newCachedThreadPool(Play::daemon);
    private final Map<Integer, Task> onces = new ConcurrentHashMap<>();
    private final long seed;
    private final Queue<Task> tasks = new ConcurrentLinkedQueue<>();
    private final Queue<Thread> virtualThreads = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unfinished = new AtomicInteger(1);
    private final AtomicLong progressNanos = new AtomicLong(System.nanoTime());
    private final CountDownLatch finished = new CountDownLatch(1);

    Play(Design design, long seed) {
        this.design = design;
        this.seed = seed;
        SplittableRandom random = new SplittableRandom(seed);
        timeoutsInFour = random.nextInt(3);
        boolean isFair = random.nextBoolean();
        design.permits().forEach(size -> permits.add(new Semaphore(size, isFair)));
        for (int i = 0; i < design.pools().size(); i++) {
            pools.add(new RealPool(design.pools().get(i), design.delaysTasksFor(i),
                                   1 + random.nextInt(4000)));
        }
        design.loads().forEach(load -> {
            SplittableRandom own = random.split();
            onOwnThread(() -> send(load, own));
        });
        noteEnd();
    }

    static Thread daemon(Runnable task) {
        Thread thread = new Thread(null, task, "play", 256 * 1024);
        thread.setDaemon(true);
        return thread;
    }

    static boolean isVirtual() {
        return Thread.currentThread().getClass().getSimpleName().equals("VirtualThread");
    }

    RealPool poolOf(int stage) {
        int pool = design.stages().get(stage).pool();
        return pool != Design.NONE ? pools.get(pool) : null;
    }

    /** Each step is slow or quick for a whole try, which lines tasks up as a freeze needs. */
    long pauseNanos(int stage, int step, SplittableRandom random) {
        SplittableRandom ofStep = new SplittableRandom(seed * 1_000_003 + stage * 1009L + step);
        SplittableRandom chooser = random.nextInt(6) == 0 ? random : ofStep;
        int micros = PAUSES_MICROS[chooser.nextInt(PAUSES_MICROS.length)];
        return micros == 0 ? 0 : 1000L * (micros / 2 + random.nextInt(micros));
    }

    private void onOwnThread(Runnable work) {
        unfinished.incrementAndGet();
        ownThreads.execute(() -> {
            work.run();
            noteEnd();
        });
    }

    private void send(Design.Load load, SplittableRandom random) {
        Semaphore admission = new Semaphore(load.atOnce());
        int requests =
            random.nextInt(5) == 0 ? 1 + random.nextInt(load.requests()) : load.requests();
        boolean spreads = random.nextBoolean();
        for (int sent = 0; sent < requests; sent++) {
            LockSupport.parkNanos(pauseNanos(-1, 0, random));
            try {
                admission.acquire();
            } catch (InterruptedException e) {
                return;
            }
            int stage = load.stages().get(spreads ? random.nextInt(load.stages().size()) : 0);
            Task request = new Task(this, stage, random.split());
            request.onDeparture = admission::release;
            SplittableRandom own = random.split();
            onOwnThread(() -> submit(request, load.delayed(), own));
        }
    }

    /** Returns false if a full pool rejected the task. */
    boolean submit(Task task, boolean delayed, SplittableRandom random) {
        unfinished.incrementAndGet();
        tasks.add(task);
        if (!design.stages().get(task.stage).once()) {
            return dispatch(task, delayed, random);
        }
        /* A rejected submit makes no task, so others must not see it before that is known. */
        RealPool pool = poolOf(task.stage);
        if (pool != null && pool.canReject()) {
            synchronized (onces) {
                return submitOnce(task, () -> dispatch(task, delayed, random));
            }
        }
        if (onces.putIfAbsent(task.stage, task) == null) {
            return dispatch(task, delayed, random);
        }
        task.depart();
        return true;
    }

    /** The task that is already made, as soon as any submit in progress has had its answer. */
    Task onceTask(int stage) {
        synchronized (onces) {
            return onces.get(stage);
        }
    }

    private boolean submitOnce(Task task, BooleanSupplier dispatch) {
        if (onces.containsKey(task.stage)) {
            task.depart();
            return true;
        }
        boolean isAccepted = dispatch.getAsBoolean();
        if (isAccepted) {
            onces.put(task.stage, task);
        }
        return isAccepted;
    }

    private boolean dispatch(Task task, boolean delayed, SplittableRandom random) {
        try {
            if (delayed) {
                TIMER.schedule(() -> enter(task, true), pauseNanos(task.stage, -1, random),
                               TimeUnit.NANOSECONDS);
            } else {
                enter(task, false);
            }
            return true;
        } catch (RejectedExecutionException e) {
            task.depart();
            return false;
        }
    }

    private void enter(Task task, boolean wasDelayed) {
        noteProgress();
        RealPool pool = poolOf(task.stage);
        if (pool != null) {
            pool.submit(task, wasDelayed);
        } else {
            ownThreads.execute(task);
        }
    }

    void noteThread() {
        if (isVirtual()) {
            virtualThreads.add(Thread.currentThread());
        }
    }

    void noteProgress() {
        progressNanos.set(System.nanoTime());
    }

    void noteEnd() {
        noteProgress();
        if (unfinished.decrementAndGet() == 0) {
            finished.countDown();
        }
    }

    /** Returns true when all has ended, or false once nothing has moved for `quietMillis`. */
    boolean finishes(long quietMillis) throws InterruptedException {
        for (;;) {
            long leftNanos = progressNanos.get() + quietMillis * 1_000_000 - System.nanoTime();
            if (finished.await(leftNanos, TimeUnit.NANOSECONDS)) {
                return true;
            }
            if (leftNanos <= 0) {
                return false;
            }
        }
    }

    /** Ends every thread, frozen or not. */
    void close() {
        tasks.forEach(task -> task.future.cancel(true));
        permits.forEach(semaphore -> semaphore.release(1_000_000));
        virtualThreads.forEach(Thread::interrupt);
        pools.forEach(RealPool::shutDown);
        ownThreads.shutdownNow();
    }
}
