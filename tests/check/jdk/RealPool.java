import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** One pool of a design, as the JDK executor that people would use for it. */
final class RealPool {
    /** No queue of the JDK's lets a delayed task pass its bound, so this adds only that. */
    private static final class Overfillable extends LinkedTransferQueue<Runnable> {
        private static final long serialVersionUID = 1;
        private final int bound;

        Overfillable(int bound) {
            this.bound = bound;
        }

        @Override
        public synchronized boolean offer(Runnable task) {
            return bound == 0 ? tryTransfer(task) : size() < bound && super.offer(task);
        }

        void force(Runnable task) {
            super.offer(task);
        }
    }

    private final Design.Pool spec;
    private final ExecutorService executor;
    private final ThreadFactory virtualThreads;
    private final BlockingQueue<Runnable> queue;

    RealPool(Design.Pool spec, boolean getsDelayedTasks, long keepAliveMicros) {
        this.spec = spec;
        queue = makeQueue(spec.queue(), getsDelayedTasks);
        if (spec.onWait().equals("block")) {
            ThreadPoolExecutor pool = new ThreadPoolExecutor(
                spec.threads(), spec.maxThreads(), keepAliveMicros, TimeUnit.MICROSECONDS, queue,
                Play::daemon, whenFull());
            if (getsDelayedTasks || keepAliveMicros % 2 == 0) {
                pool.prestartAllCoreThreads();
            }
            executor = pool;
        } else {
            executor = new ForkJoinPool(spec.threads(),
                                        ForkJoinPool.defaultForkJoinWorkerThreadFactory, null,
                                        suspends());
        }
        virtualThreads = suspends() ? VirtualThreads.on(executor) : null;
    }

    private static BlockingQueue<Runnable> makeQueue(int bound, boolean getsDelayedTasks) {
        if (bound == Integer.MAX_VALUE) {
            return new LinkedBlockingQueue<>();
        }
        if (getsDelayedTasks) {
            return new Overfillable(bound);
        }
        return bound == 0 ? new SynchronousQueue<>(true) : new ArrayBlockingQueue<>(bound, true);
    }

    /** The two that drop do what the JDK's do, and also tell the task. */
    private RejectedExecutionHandler whenFull() {
        return switch (spec.whenFull()) {
            case "abort" -> new ThreadPoolExecutor.AbortPolicy();
            case "caller-runs" -> new ThreadPoolExecutor.CallerRunsPolicy();
            case "block" -> (task, pool) -> put(task);
            case "discard" -> (task, pool) -> ((Task) task).drop();
            default -> this::dropOldest;
        };
    }

    private void put(Runnable task) {
        try {
            if (!(queue instanceof Overfillable)) {
                queue.put(task);
                return;
            }
            while (!queue.offer(task) && !executor.isShutdown()) {
                Thread.sleep(1);
            }
        } catch (InterruptedException e) {
            throw new RejectedExecutionException(e);
        }
    }

    private void dropOldest(Runnable task, ThreadPoolExecutor pool) {
        if (pool.isShutdown()) {
            return;
        }
        Task oldest = (Task) queue.poll();
        if (oldest != null) {
            oldest.drop();
        }
        if (oldest != null && queue instanceof Overfillable overfull) {
            overfull.force(task);
        } else {
            pool.execute(task);
        }
    }

    boolean suspends() {
        return spec.onWait().equals("suspend");
    }

    boolean forksAndJoins() {
        return spec.onWait().startsWith("help");
    }

    boolean canBlockSubmitter() {
        return spec.whenFull().equals("block");
    }

    boolean runsOnCaller() {
        return spec.whenFull().equals("caller-runs");
    }

    boolean canReject() {
        return spec.whenFull().equals("abort");
    }

    void submit(Task task, boolean wasDelayed) {
        if (suspends()) {
            virtualThreads.newThread(task).start();
        } else if (forksAndJoins()) {
            ((ForkJoinPool) executor).execute((ForkJoinTask<?>) task.future);
        } else if (wasDelayed && queue instanceof Overfillable overfull) {
            overfull.force(task);
        } else {
            executor.execute(task);
        }
    }

    void shutDown() {
        executor.shutdownNow();
    }
}
