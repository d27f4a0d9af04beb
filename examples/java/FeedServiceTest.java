/** An ordinary test of one request. It passes on either design, until it is recorded. */
public final class FeedServiceTest {
    public static void main(String[] arguments) throws Exception {
        FeedService service = new FeedService();
        String items = service.request("news").get();
        service.close();
        if (!items.equals("items of news")) {
            throw new AssertionError(items);
        }
    }
}
