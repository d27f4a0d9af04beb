import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Three stages. On one shared pool, five requests at once leave no thread to fetch with. */
public final class FeedService {
    private final ExecutorService handlers = Executors.newFixedThreadPool(5);
    private final ExecutorService fetchers = handlers;
    private final ExecutorService pushers = handlers;

    public Future<String> request(String feed) {
        return handlers.submit(() -> handle(feed));
    }

    private String handle(String feed) throws Exception {
        Thread.sleep(300); // checks the caller's credentials
        String items = fetchers.submit(() -> fetch(feed)).get();
        pushers.execute(() -> push(items));
        return items;
    }

    private String fetch(String feed) throws InterruptedException {
        Thread.sleep(50);
        return "items of " + feed;
    }

    private void push(String items) {
        System.out.println("pushed " + items);
    }

    public void close() {
        handlers.shutdown();
        fetchers.shutdown();
        pushers.shutdown();
    }
}
