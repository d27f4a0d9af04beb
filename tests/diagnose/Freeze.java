import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;

/** Starves a pool, prints a line once it is frozen, and ends when standard input does. */
public final class Freeze {
    private static final int THREADS = 3;
    private static final ExecutorService POOL = Executors.newFixedThreadPool(THREADS);
    private static final Phaser ALL_STARTED = new Phaser(THREADS);
    private static final List<Thread> WORKERS = new CopyOnWriteArrayList<>();

    private Freeze() {}

    private static String handle() throws InterruptedException, ExecutionException {
        WORKERS.add(Thread.currentThread());
        ALL_STARTED.arriveAndAwaitAdvance();
        return POOL.submit(() -> "fetched").get();
    }

    private static boolean waitsOnFuture(Thread thread) {
        return LockSupport.getBlocker(thread) instanceof FutureTask
                && thread.getState() == Thread.State.WAITING;
    }

    public static void main(String[] arguments) throws IOException {
        for (int i = 0; i < THREADS; i++) {
            POOL.submit(Freeze::handle);
        }
        while (WORKERS.stream().filter(Freeze::waitsOnFuture).count() < THREADS) {
            Thread.yield();
        }
        System.out.println("frozen");
        System.in.read();
        System.exit(0);
    }
}
