import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** "serve N" prints the microseconds that a 1 ms request takes. "flood N" prints the peak KiB. */
public final class Requests {
    static final ExecutorService front = Executors.newFixedThreadPool(2);
    static final ExecutorService back = Executors.newFixedThreadPool(2);
    static volatile int queryMillis;

    static int query() throws InterruptedException {
        Thread.sleep(queryMillis);
        return 1;
    }

    static double serve(int count) throws Exception {
        long start = System.nanoTime();
        for (int i = 0; i < count; i++) {
            front.submit(() -> back.submit(Requests::query).get()).get();
        }
        return (System.nanoTime() - start) / 1e3 / count;
    }

    static void flood(int count) throws Exception {
        for (int done = 0; done < count; done += 1000) {
            Future<?> last = null;
            for (int i = 0; i < 1000; i++) {
                last = back.submit(() -> { });
            }
            last.get();
        }
        for (String line : java.nio.file.Files.readAllLines(java.nio.file.Path.of("/proc/self/status"))) {
            if (line.startsWith("VmHWM")) {
                System.out.println(line.replaceAll("\\D", ""));
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[1]);
        if (arguments[0].equals("serve")) {
            // Instant requests first, so that the timed ones run compiled code, as a service's do.
            serve(10 * count);
            queryMillis = 1;
            System.out.printf(java.util.Locale.ROOT, "%.0f%n", serve(count));
        } else {
            flood(count);
        }
        System.exit(0);
    }
}
