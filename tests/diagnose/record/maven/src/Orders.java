import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Placing an order waits for its price: in the same pool, or with -Dfixed=true in another. */
final class Orders {
    private final ExecutorService clerks = Executors.newFixedThreadPool(4);
    private final ExecutorService pricers =
            Boolean.getBoolean("fixed") ? Executors.newFixedThreadPool(2) : clerks;

    int place() throws Exception {
        return clerks.submit(this::bill).get();
    }

    int quote() throws Exception {
        return pricers.submit(this::price).get();
    }

    private int bill() throws Exception {
        return quote() + 1;
    }

    private int price() {
        return 41;
    }
}
