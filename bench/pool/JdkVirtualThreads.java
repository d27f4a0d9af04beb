import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The turns and permits workloads. They need JDK 21. */
final class JdkVirtualThreads {
    private JdkVirtualThreads() {}

    public static void main(String[] args) throws Exception {
        if (args[0].equals("turns")) {
            System.out.println(Measure.medianOfRounds(JdkVirtualThreads::turns));
            return;
        }
        // A small warm-up, so that it does not raise the peak of memory.
        Semaphore permits = new Semaphore(1000, true);
        Measure.warmUp(() -> seconds(5000, () -> usePermit(permits)));
        System.out.println(seconds(100_000, () -> usePermit(permits)) + " " + peakMegabytes());
    }

    private static double turns() throws InterruptedException {
        long start = System.nanoTime();
        List<CompletableFuture<Void>> promises =
                Stream.generate(CompletableFuture<Void>::new).limit(400_000).toList();
        Thread even = Thread.startVirtualThread(() -> takeTurns(promises, 0));
        Thread odd = Thread.startVirtualThread(() -> takeTurns(promises, 1));
        even.join();
        odd.join();
        return (System.nanoTime() - start) / 1e6;
    }

    private static void takeTurns(List<CompletableFuture<Void>> promises, int own) {
        for (int i = 0; i < promises.size(); i++) {
            if (i % 2 == own) {
                promises.get(i).complete(null);
            } else {
                promises.get(i).join();
            }
        }
    }

    private static double seconds(int count, Runnable task) throws Exception {
        long start = System.nanoTime();
        ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor();
        for (int i = 0; i < count; i++) {
            pool.execute(task);
        }
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.HOURS);
        return (System.nanoTime() - start) / 1e9;
    }

    private static void usePermit(Semaphore permits) {
        try {
            permits.acquire();
            Thread.sleep(10);
            permits.release();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static double peakMegabytes() throws Exception {
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith("VmHWM:")) {
                return Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1e6;
            }
        }
        throw new IllegalStateException("no VmHWM in /proc/self/status");
    }
}
