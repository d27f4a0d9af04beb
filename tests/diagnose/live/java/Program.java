import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Plays shapes, each named as "Class.method" in an argument or on a line of input. It answers each
 * line with "ready", and ends with its input. A shape's threads are named after it.
 */
public class Program {
    public static void main(String[] shapes) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = String.join(" ", shapes); line != null; line = input.readLine()) {
            for (String shape : line.trim().split(" +")) {
                if (!shape.isEmpty()) {
                    String[] parts = shape.split("\\.");
                    Class.forName(parts[0]).getDeclaredMethod(parts[1]).invoke(null);
                }
            }
            System.out.println("ready");
        }
        System.exit(0);
    }

    static ThreadFactory named(String name) {
        AtomicInteger count = new AtomicInteger();
        return task -> new Thread(task, name + "-" + count.incrementAndGet());
    }

    static ExecutorService pool(String name, int threads) {
        return Executors.newFixedThreadPool(threads, named(name));
    }

    /** Runs the work that many times, starting only once each has a thread. */
    static void together(ExecutorService pool, int count, Callable<?> work) throws Exception {
        CyclicBarrier all = new CyclicBarrier(count + 1);
        for (int i = 0; i < count; i++) {
            pool.execute(() -> call(() -> all.await() + "" + work.call()));
        }
        all.await();
    }

    static <T> T call(Callable<T> work) {
        try {
            return work.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** Work that is healthy, and outlasts any test. */
    static int slowly() {
        return call(() -> {
            Thread.sleep(3_600_000);
            return 1;
        });
    }
}
