import java.util.Arrays;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The timers and lateness workloads on ScheduledThreadPoolExecutor. */
final class JdkTimers {
    private static final int COUNT = 1_000_000;
    private static final ScheduledThreadPoolExecutor POOL = new ScheduledThreadPoolExecutor(2);

    private JdkTimers() {}

    public static void main(String[] args) throws Exception {
        // Otherwise a cancelled timer stays in the heap until it is due.
        POOL.setRemoveOnCancelPolicy(true);
        if (args[0].equals("timers")) {
            System.out.println(Measure.medianOfRounds(() -> round(args[1].equals("shuffled"))));
        } else {
            Measure.warmUp(() -> lateness(10_000));
            double[] samples = new double[500];
            for (int i = 0; i < samples.length; i++) {
                samples[i] = lateness(1_000_000);
            }
            Arrays.sort(samples);
            System.out.println(samples[samples.length / 2] + " " + samples[0]);
        }
        System.exit(0);
    }

    private static double round(boolean isShuffled) {
        Future<?>[] futures = new Future<?>[COUNT];
        long start = System.nanoTime();
        for (int i = 0; i < COUNT; i++) {
            long delayUs = 600_000_000L + 100 * (isShuffled ? i * 618_033L % COUNT : i);
            futures[i] = POOL.schedule(() -> {}, delayUs, TimeUnit.MICROSECONDS);
        }
        for (Future<?> future : futures) {
            future.cancel(false);
        }
        return 1e3 * COUNT / (System.nanoTime() - start);
    }

    private static double lateness(long delayNs) throws Exception {
        long due = System.nanoTime() + delayNs;
        return (POOL.schedule(System::nanoTime, delayNs, TimeUnit.NANOSECONDS).get() - due) / 1e3;
    }
}
