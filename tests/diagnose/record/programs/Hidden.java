import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.base.Supplier;
import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.MoreExecutors;
import java.util.*;
import java.util.concurrent.*;

/**
 * Locks that a map, a cache or an executor holds while the application's code waits for `inner`. -Dfixed
 * repairs each as it does the designs of Shapes.
 */
public final class Hidden {
    static final ExecutorService pool = Shapes.six;
    static final ExecutorService inner = Shapes.inner;
    static final Map<String, Integer> prices = new ConcurrentHashMap<>();
    static final Map<String, Integer> stock = new ConcurrentHashMap<>();
    static final Map<String, Integer> rates = Collections.synchronizedMap(new HashMap<>());

    static int load() {
        return CompletableFuture.supplyAsync(Designs::leaf, inner).join();
    }

    /** A caller loads the value, and a task of the pool then asks for it. */
    static void share(Callable<Integer> value) throws Exception {
        value.call();
        pool.submit(value).get();
    }

    static void computes() throws Exception {
        share(() -> prices.computeIfAbsent("tea", key -> load()));
    }

    static void evicts() throws Exception {
        pool.submit(() -> stock.remove("tea")).get();
        stock.compute("tea", (key, old) -> load());
    }

    static void synchronizedMap() throws Exception {
        share(() -> rates.computeIfAbsent("tea", key -> load()));
    }

    static void memoizes() throws Exception {
        Supplier<Integer> price = Suppliers.memoize(Hidden::load);
        share(() -> price.get());
    }

    static void caches() throws Exception {
        Cache<String, Integer> cache = CacheBuilder.newBuilder().build();
        share(() -> cache.get("tea", Hidden::load));
    }

    static void loads() throws Exception {
        LoadingCache<String, Integer> cache = Caffeine.newBuilder().build(key -> load());
        share(() -> cache.get("tea"));
    }

    /** The map holds a future, which is awaited outside its lock. */
    static void keepsFutures() throws Exception {
        Map<String, Future<Integer>> futures = new ConcurrentHashMap<>();
        futures.computeIfAbsent("tea", key -> pool.submit(Designs::leaf)).get();
        pool.submit(() -> futures.remove("tea")).get();
    }

    /** The lock goes with the exception, so the later wait is outside it. */
    static void throwsFirst() throws Exception {
        Map<String, Integer> sizes = new ConcurrentHashMap<>();
        try {
            sizes.computeIfAbsent("tea", Integer::parseInt);
        } catch (NumberFormatException e) {
            pool.submit(() -> sizes.remove("tea")).get();
        }
    }

    static void plainMap() throws Exception {
        Map<String, Integer> sizes = new HashMap<>();
        sizes.computeIfAbsent("tea", key -> on(pool, () -> 1));
        pool.submit(() -> sizes.remove("tea")).get();
    }

    static final class Queuing implements Executor {
        private final Queue<Runnable> waiting = new ArrayDeque<>();
        private final Executor base;
        private boolean isBusy;

        Queuing(Executor base) {
            this.base = base;
        }

        @Override
        public synchronized void execute(Runnable task) {
            waiting.add(task);
            if (!isBusy) {
                startNext();
            }
        }

        private synchronized void startNext() {
            Runnable next = waiting.poll();
            isBusy = next != null;
            if (isBusy) {
                base.execute(() -> {
                    try {
                        next.run();
                    } finally {
                        startNext();
                    }
                });
            }
        }
    }

    static int on(Executor executor, java.util.function.Supplier<Integer> work) {
        return CompletableFuture.supplyAsync(work, executor).join();
    }

    /** One kind of request waits from the executor for a pool, and another the other way round. */
    static void cross(Executor oneAtATime) {
        on(oneAtATime, Hidden::load);
        on(pool, () -> on(oneAtATime, Designs::leaf));
    }

    static void sequential() {
        cross(MoreExecutors.newSequentialExecutor(Designs.cached));
    }

    static void queuing() {
        cross(new Queuing(Designs.cached));
    }
}
