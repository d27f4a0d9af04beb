import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;

/** A scenario, as jdk_test.c writes it. Pools, permits and stages are numbered, and -1 is none. */
record Design(String name, List<Pool> pools, List<Integer> permits, List<Stage> stages,
              List<Load> loads) {
    static final int NONE = -1;

    record Pool(int threads, int maxThreads, int queue, String whenFull, String onWait) {}

    record Step(String verb, int stage, int permit, int count, double chance, boolean delayed,
                boolean timed, boolean pinned, boolean all) {}

    record Stage(int pool, boolean once, List<Step> steps) {
        boolean hasPinnedStep() {
            return steps.stream().anyMatch(Step::pinned);
        }
    }

    /** Each request goes to one of `stages`, which has an entry for each replica. */
    record Load(int requests, int atOnce, boolean delayed, List<Integer> stages) {}

    private interface Reader<T> {
        T read();
    }

    private static <T> List<T> list(Scanner in, Reader<T> reader) {
        List<T> items = new ArrayList<>();
        for (int left = in.nextInt(); left > 0; left--) {
            items.add(reader.read());
        }
        return items;
    }

    private static boolean flag(Scanner in) {
        return in.nextInt() != 0;
    }

    private static Step readStep(Scanner in) {
        return new Step(in.next(), in.nextInt(), in.nextInt(), in.nextInt(),
                        Double.parseDouble(in.next()), flag(in), flag(in), flag(in), flag(in));
    }

    static Design read(Scanner in) {
        return new Design(
            in.next(),
            list(in, () -> new Pool(in.nextInt(), in.nextInt(), in.nextInt(), in.next(),
                                    in.next())),
            list(in, in::nextInt),
            list(in, () -> new Stage(in.nextInt(), flag(in), list(in, () -> readStep(in)))),
            list(in, () -> new Load(in.nextInt(), in.nextInt(), flag(in), list(in, in::nextInt))));
    }

    boolean needsVirtualThreads() {
        return pools.stream().anyMatch(pool -> pool.onWait().equals("suspend"));
    }

    /** Whether some task reaches the pool after a delay, and so whatever its bound. */
    boolean delaysTasksFor(int pool) {
        return stages.stream().flatMap(stage -> stage.steps().stream())
                   .anyMatch(step -> step.delayed() && stages.get(step.stage()).pool() == pool)
            || loads.stream().filter(Load::delayed).flatMap(load -> load.stages().stream())
                   .anyMatch(stage -> stages.get(stage).pool() == pool);
    }
}
