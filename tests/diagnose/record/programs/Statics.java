import java.util.concurrent.*;
import java.util.stream.IntStream;

/** Static initializers that wait, while the JVM keeps every other thread out of their class. */
public final class Statics {
    static final ExecutorService pool = Shapes.six;
    static final Semaphore connections = new Semaphore(4);
    static final ExecutorService spare = Executors.newFixedThreadPool(1);

    static int query() {
        connections.acquireUninterruptibly();
        connections.release();
        return 1;
    }

    static int load(Executor executor) {
        return CompletableFuture.supplyAsync(Designs::leaf, executor).join();
    }

    static final class Rates {
        static final int BASE = load(Shapes.fixed ? spare : pool);
    }

    static void loadsOnPool() throws Exception {
        int base = Rates.BASE;
        pool.submit(() -> base + Rates.BASE).get();
    }

    static final class Countries {
        static final int COUNT = Shapes.fixed ? 1 : query();
    }

    static void needsPermit() throws Exception {
        int count = Countries.COUNT;
        pool.submit(() -> {
            connections.acquire();
            int sum = count + Countries.COUNT;
            connections.release();
            return sum;
        }).get();
    }

    static final class Primes {
        static final int SUM =
                (Shapes.fixed ? IntStream.range(0, 99) : IntStream.range(0, 99).parallel()).sum();
    }

    static void forks() throws Exception {
        int sum = Primes.SUM;
        pool.submit(() -> sum).get();
    }

    /** No other task can get at this pool before the initializer has ended. */
    static final class Catalog {
        static final ExecutorService loaders = Executors.newFixedThreadPool(2);
        static final int SIZE = load(loaders);
    }

    static void ownPool() throws Exception {
        int size = Catalog.SIZE;
        Catalog.loaders.submit(() -> size).get();
    }

    /** The lambda is a method of this class, so its thread waits for the initializer. */
    static final class Stuck {
        static final int VALUE = CompletableFuture.supplyAsync(() -> 1, pool).join();
    }

    static void abandoned() throws Exception {
        Thread request = new Thread(() -> System.out.println(Stuck.VALUE));
        request.start();
        for (int i = 0; i < 6000 && request.getState() != Thread.State.WAITING; i++) {
            Thread.sleep(10);
        }
        request.join(5500);
    }
}
