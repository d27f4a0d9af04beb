import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** A peer for the benchmark: a virtual thread for each URL. Prints how many were healthy. */
public final class VirtualProber {
    private VirtualProber() {}

    private static boolean isHealthy(HttpClient client, String url)
            throws IOException, InterruptedException {
        HttpRequest request =
                HttpRequest.newBuilder(URI.create(url)).timeout(Duration.ofSeconds(30)).build();
        return client.send(request, HttpResponse.BodyHandlers.discarding()).statusCode() < 400;
    }

    /** Takes the list's path and the number of requests at once. */
    public static void main(String[] args) throws IOException, InterruptedException {
        HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        int atOnce = Integer.parseInt(args[1]);
        Semaphore places = new Semaphore(atOnce);
        AtomicInteger healthy = new AtomicInteger();
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
        for (String url : Files.readAllLines(Path.of(args[0]))) {
            places.acquire();
            threads.submit(() -> {
                try {
                    return healthy.addAndGet(isHealthy(client, url) ? 1 : 0);
                } finally {
                    places.release();
                }
            });
        }
        places.acquire(atOnce);
        System.out.println(healthy.get());
    }
}
