import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Plays designs from standard input on the JDK's own executors: `java Player TRIES`. It prints
 * each one's name and "froze", "finished" or "skipped".
 */
final class Player {
    /** A try that takes no step for this long has frozen. A busy machine must not fail a design. */
    private static final long FROZEN_MILLIS = 1500;
    private static final long FROZEN_MILLIS_IF_SAFE = 20_000;
    /** Tries mostly sleep. */
    private static final int DESIGNS_AT_ONCE = 24;

    private Player() {}

    static void die(String message) {
        System.err.println(message);
        Runtime.getRuntime().halt(2);
    }

    private static String play(Design design, boolean isCalledSafe, int tries)
            throws InterruptedException {
        if (design.needsVirtualThreads() && !VirtualThreads.EXIST) {
            return "skipped";
        }
        for (int i = 0; i < tries; i++) {
            Play play = new Play(design, design.name().hashCode() * 1000L + i);
            boolean finishes = play.finishes(isCalledSafe ? FROZEN_MILLIS_IF_SAFE : FROZEN_MILLIS);
            play.close();
            if (!finishes) {
                return "froze";
            }
        }
        return "finished";
    }

    public static void main(String[] arguments) throws Exception {
        int tries = Integer.parseInt(arguments[0]);
        /* Closing a try makes its threads throw. */
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            if (error instanceof Error) {
                die(error + ", caused by " + error.getCause());
            }
        });
        ExecutorService players = Executors.newFixedThreadPool(DESIGNS_AT_ONCE, Play::daemon);
        List<Future<String>> lines = new ArrayList<>();
        for (Scanner in = new Scanner(System.in); in.hasNext();) {
            boolean isCalledSafe = in.next().equals("safe");
            Design design = Design.read(in);
            lines.add(
                players.submit(() -> design.name() + " " + play(design, isCalledSafe, tries)));
        }
        for (Future<String> line : lines) {
            System.out.println(line.get());
        }
    }
}
