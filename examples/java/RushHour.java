import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Sends the service five requests at a time, until it stops answering. */
public final class RushHour {
    public static void main(String[] arguments) throws Exception {
        FeedService service = new FeedService();
        try {
            while (true) {
                List<Future<String>> answers = new ArrayList<>();
                for (int i = 0; i < 5; i++) {
                    answers.add(service.request("news"));
                }
                for (Future<String> answer : answers) {
                    answer.get(2, TimeUnit.SECONDS);
                }
            }
        } catch (TimeoutException e) {
            System.out.println("No answer for 2 seconds.");
        }
    }
}
