import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/** One task of a stage, which takes its steps with the JDK's futures and semaphores. */
final class Task implements Runnable {
    private static final class Failure extends Exception {
        private static final long serialVersionUID = 1;

        Failure() {
            super(null, null, false, false);
        }
    }

    final int stage;
    final Future<?> future;
    final List<Integer> held = new ArrayList<>();
    Runnable onDeparture = () -> {};

    private final Play play;
    private final SplittableRandom random;
    private final List<Task> children = new ArrayList<>();
    private boolean mayYield = true;

    Task(Play play, int stage, SplittableRandom random) {
        this.play = play;
        this.stage = stage;
        this.random = random;
        Callable<Void> body = () -> {
            try {
                takeSteps();
                return null;
            } finally {
                depart();
            }
        };
        RealPool pool = play.poolOf(stage);
        future = pool != null && pool.forksAndJoins() ? ForkJoinTask.adapt(body)
                                                      : new FutureTask<>(body);
    }

    @Override
    public void run() {
        ((RunnableFuture<?>) future).run();
    }

    /** A dropped task's future never ends, and a permit that it was handed is lost. */
    void drop() {
        depart();
    }

    void depart() {
        onDeparture.run();
        play.noteEnd();
    }

    private void takeSteps() throws Exception {
        Design.Stage spec = play.design.stages().get(stage);
        play.noteThread();
        boolean couldYield = Play.MAY_YIELD.get();
        mayYield = couldYield && !spec.hasPinnedStep();
        Play.MAY_YIELD.set(mayYield);
        boolean wasInMonitor = Play.IN_MONITOR.get();
        try {
            for (int index = 0; index < spec.steps().size(); index++) {
                Design.Step step = spec.steps().get(index);
                repeat(step, index);
                if (step.pinned() && step.verb().equals("acquire")) {
                    Play.IN_MONITOR.set(true);
                }
            }
        } finally {
            jitter(spec.steps().size());
            while (!held.isEmpty()) {
                play.permits.get(held.remove(held.size() - 1)).release();
            }
            Play.MAY_YIELD.set(couldYield);
            Play.IN_MONITOR.set(wasInMonitor);
        }
    }

    private void repeat(Design.Step step, int index) throws Exception {
        boolean isLoop = step.verb().equals("submit") && step.permit() == Design.NONE;
        int count =
            isLoop && random.nextInt(4) == 0 ? 1 + random.nextInt(step.count()) : step.count();
        for (int done = 0; done < count; done++) {
            jitter(index);
            if (step.chance() == 1 || step.chance() > 0 && random.nextBoolean()) {
                takePinned(step);
            }
        }
    }

    /** A pause is I/O that the scenario left out, so a virtual thread yields in it if it may. */
    private void jitter(int index) {
        play.noteProgress();
        long nanos = play.pauseNanos(stage, index, random);
        boolean pins = nanos > 0 && !mayYield && Play.isVirtual();
        if (pins) {
            VirtualThreads.setPinned(true);
        }
        LockSupport.parkNanos(nanos);
        if (pins) {
            VirtualThreads.setPinned(false);
        }
    }

    private void takePinned(Design.Step step) throws Exception {
        /* A pin must not cover a child that caller-runs puts on this thread. */
        RealPool target = step.verb().equals("submit") ? play.poolOf(step.stage()) : null;
        boolean isPinned = step.pinned()
            || (target != null && !target.canBlockSubmitter() && Play.IN_MONITOR.get());
        boolean pins = isPinned && Play.isVirtual() && (target == null || !target.runsOnCaller());
        if (pins) {
            VirtualThreads.setPinned(true);
        }
        try {
            take(step);
        } finally {
            if (pins) {
                VirtualThreads.setPinned(false);
            }
        }
    }

    private void take(Design.Step step) throws Exception {
        switch (step.verb()) {
            case "sleep", "probe" -> LockSupport.parkNanos(1 + random.nextInt(500_000));
            case "compute" -> Thread.onSpinWait();
            case "submit" -> submit(step);
            case "wait" -> await(step);
            case "call" -> new Task(play, step.stage(), random.split()).takeSteps();
            case "acquire" -> acquire(step);
            case "release" -> {
                if (letGo(step.permit())) {
                    play.permits.get(step.permit()).release();
                }
            }
            case "leak" -> letGo(step.permit());
            case "fail" -> throw new Failure();
            default -> Player.die("the player does not know the verb " + step.verb());
        }
    }

    private boolean letGo(int permit) {
        int index = held.lastIndexOf(permit);
        return index >= 0 && held.remove(index) != null;
    }

    /** A timeout may fire at any point. One that never does shows a stall as a freeze. */
    private boolean timesOut(Design.Step step) {
        return step.timed() && random.nextInt(4) < play.timeoutsInFour;
    }

    private void acquire(Design.Step step) throws Exception {
        if (!timesOut(step)) {
            play.permits.get(step.permit()).acquire();
        } else if (!play.permits.get(step.permit())
                       .tryAcquire(random.nextInt(1000), TimeUnit.MICROSECONDS)) {
            throw new Failure();
        }
        held.add(step.permit());
    }

    private void submit(Design.Step step) throws Failure {
        Task child = new Task(play, step.stage(), random.split());
        boolean handsOver = letGo(step.permit());
        if (handsOver) {
            child.held.add(step.permit());
        }
        if (!play.submit(child, step.delayed(), random)) {
            if (handsOver) {
                held.add(step.permit());
            }
            throw new Failure();
        }
        children.add(child);
    }

    private void await(Design.Step step) throws Exception {
        List<Task> awaited =
            children.stream().filter(child -> child.stage == step.stage()).toList();
        children.removeAll(awaited);
        if (play.design.stages().get(step.stage()).once()) {
            Task once = play.onceTask(step.stage());
            awaited = once != null ? List.of(once) : List.of();
        }
        boolean timesOut = timesOut(step);
        boolean failed = false;
        for (Task child : awaited) {
            try {
                if (timesOut) {
                    child.future.get(random.nextInt(1000), TimeUnit.MICROSECONDS);
                } else {
                    child.future.get();
                }
            } catch (TimeoutException e) {
                throw new Failure();
            } catch (ExecutionException e) {
                failed = true;
            }
            if (failed && !step.all()) {
                break;
            }
        }
        if (failed) {
            throw new Failure();
        }
    }
}
