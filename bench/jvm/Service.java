import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Usage: Service THREADS OBJECTS. It takes "busy" and "freeze" as lines of input, answers each with
 * "ready", and ends with its input.
 */
public class Service {
    static volatile long sink;
    static Object[] heap;

    public static void main(String[] arguments) throws Exception {
        int threads = Integer.parseInt(arguments[0]);
        heap = new Object[Integer.parseInt(arguments[1])];
        java.util.Arrays.setAll(heap, i -> new Object());
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        for (int i = 0; i < threads; i++) {
            pool.submit(() -> 1).get();
        }
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = ""; line != null; line = input.readLine()) {
            if (line.equals("busy")) {
                keepBusy(pool);
            } else if (line.equals("freeze")) {
                freeze(pool, threads);
            }
            System.out.println("ready");
        }
        System.exit(0);
    }

    static void keepBusy(ExecutorService pool) {
        for (int i = 0; i < 4 * Runtime.getRuntime().availableProcessors(); i++) {
            new Thread(() -> {
                try {
                    while (true) {
                        sink = pool.submit(Service::compute).get();
                    }
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                }
            }, "client-" + i).start();
        }
    }

    static long compute() {
        long value = sink;
        for (int i = 0; i < 500_000; i++) {
            value = value * 31 + i;
        }
        return value;
    }

    static void freeze(ExecutorService pool, int threads) throws Exception {
        CyclicBarrier all = new CyclicBarrier(threads + 1);
        for (int i = 0; i < threads; i++) {
            pool.submit(() -> all.await() + pool.submit(Service::compute).get());
        }
        all.await();
    }
}
