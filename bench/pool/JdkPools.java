import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;

/** The workloads of executor_workloads.c on the JDK's pools. The first argument names the pool. */
final class JdkPools {
    private JdkPools() {}

    public static void main(String[] args) throws Exception {
        if (args[1].equals("fire")) {
            ExecutorService pool =
                    create(args[0], Integer.parseInt(args[3]), Integer.parseInt(args[4]));
            Measure.fire(Integer.parseInt(args[2]), pool, hasRun(pool), Long.parseLong(args[5]));
        } else if (args[1].equals("batch")) {
            ExecutorService pool = create(args[0], 2, 0);
            System.out.println(Measure.times(1000, () -> batch(pool))[500]);
        } else {
            ExecutorService pool = create(args[0], 2, 0);
            double[] times = Measure.times(20_000, () -> roundTrip(pool));
            System.out.println(times[10_000] + " " + times[19_800]);
        }
        System.exit(0);
    }

    private static ExecutorService create(String kind, int workers, int bound) {
        if (kind.equals("ForkJoinPool")) {
            return new ForkJoinPool(
                    workers, ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, true);
        }
        if (kind.equals("ScheduledThreadPoolExecutor")) {
            return new ScheduledThreadPoolExecutor(workers);
        }
        if (bound == 0) {
            return Executors.newFixedThreadPool(workers);
        }
        return new ThreadPoolExecutor(workers, workers, 0, TimeUnit.SECONDS,
                new ArrayBlockingQueue<>(bound), JdkPools::blockUntilRoom);
    }

    private static void blockUntilRoom(Runnable task, ThreadPoolExecutor pool) {
        try {
            pool.getQueue().put(task);
        } catch (InterruptedException e) {
            throw new RejectedExecutionException(e);
        }
    }

    private static LongPredicate hasRun(ExecutorService pool) {
        if (pool instanceof ForkJoinPool forkJoin) {
            return total -> forkJoin.isQuiescent() && !forkJoin.hasQueuedSubmissions();
        }
        return total -> ((ThreadPoolExecutor) pool).getCompletedTaskCount() >= total;
    }

    private static void batch(ExecutorService pool) throws Exception {
        Future<?>[] futures = new Future<?>[1000];
        for (int i = 0; i < futures.length; i++) {
            futures[i] = pool.submit(() -> {});
        }
        for (Future<?> future : futures) {
            future.get();
        }
    }

    /** A ForkJoinTask's own get may run it on the caller, which is not a trip through the pool. */
    private static void roundTrip(Executor pool) throws Exception {
        CompletableFuture.runAsync(() -> {}, pool).get();
    }
}
