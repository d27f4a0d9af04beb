import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Three stages. On one shared pool, five requests at once leave no thread to fetch with. */
public final class FeedService {
    private final ExecutorService handlers = Executors.newFixedThreadPool(5);
    private final ExecutorService fetchers;
    private final ExecutorService pushers;

    public FeedService(boolean isShared) {
        fetchers = isShared ? handlers : Executors.newFixedThreadPool(5);
        pushers = isShared ? handlers : Executors.newFixedThreadPool(5);
    }

    public String request(String feed) throws Exception {
        return handlers.submit(() -> handle(feed)).get();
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

    /** Sends the shared pool five requests at once, and so never ends. */
    public static void main(String[] arguments) {
        FeedService service = new FeedService(true);
        for (int i = 0; i < 5; i++) {
            service.handlers.submit(() -> service.handle("news"));
        }
    }
}
