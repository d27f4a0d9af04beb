import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongPredicate;

/** The same rounds and statistics as the C benchmarks, after a warm-up for the compiler. */
final class Measure {
    private static final long WARM_UP_NS = 700_000_000L;
    private static final long ROUND_NS = 100_000_000L;
    private static long total;

    interface Step {
        void run() throws Exception;
    }

    private Measure() {}

    static void warmUp(Step step) throws Exception {
        long end = System.nanoTime() + WARM_UP_NS;
        do {
            step.run();
        } while (System.nanoTime() < end);
    }

    static double medianOfRounds(Callable<Double> round) throws Exception {
        warmUp(round::call);
        double[] figures = new double[5];
        for (int i = 0; i < figures.length; i++) {
            figures[i] = round.call();
        }
        Arrays.sort(figures);
        return figures[figures.length / 2];
    }

    /** The sorted times of that many steps, in microseconds. */
    static double[] times(int count, Step step) throws Exception {
        warmUp(step);
        double[] times = new double[count];
        for (int i = 0; i < count; i++) {
            long start = System.nanoTime();
            step.run();
            times[i] = (System.nanoTime() - start) / 1e3;
        }
        Arrays.sort(times);
        return times;
    }

    /** Prints millions of tasks a second. {@code hasRun} tells whether that many have run. */
    static void fire(int producers, Executor pool, LongPredicate hasRun, long taskNs)
            throws Exception {
        Runnable task = taskNs == 0 ? () -> {} : () -> stayBusy(taskNs);
        long[] each = {250};
        Callable<Double> round = () -> fireRound(producers, each[0], pool, task, hasRun);
        warmUp(() -> {
            while (1e3 * producers * each[0] / round.call() < ROUND_NS / 2.0) {
                each[0] *= 2;
            }
        });
        System.out.println(medianOfRounds(round));
    }

    private static void stayBusy(long durationNs) {
        long end = System.nanoTime() + durationNs;
        while (System.nanoTime() < end) {
            continue;
        }
    }

    private static double fireRound(int producers, long each, Executor pool, Runnable task,
            LongPredicate hasRun) throws InterruptedException {
        Thread[] threads = new Thread[producers];
        long start = System.nanoTime();
        for (int i = 0; i < producers; i++) {
            threads[i] = new Thread(() -> {
                for (long n = 0; n < each; n++) {
                    pool.execute(task);
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        total += producers * each;
        while (!hasRun.test(total)) {
            LockSupport.parkNanos(200_000);
        }
        return 1e3 * producers * each / (System.nanoTime() - start);
    }
}
