import com.google.common.util.concurrent.MoreExecutors;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Assertions;

/** Freezes whose stacks look like those of healthy programs, and those healthy twins. */
class Hidden extends Program {
    static final List<Object> registry = new CopyOnWriteArrayList<>();
    static final int BACKLOG = 5000;

    static class Job {
        volatile boolean isDone;
    }

    /** Runs its tasks one at a time, on the threads of a pool. */
    static class OneAtATime implements Executor {
        final Queue<Runnable> waiting = new ArrayDeque<>();
        final Executor pool;
        boolean isBusy;

        OneAtATime(Executor pool) {
            this.pool = pool;
        }

        @Override
        public synchronized void execute(Runnable task) {
            waiting.add(task);
            if (!isBusy) {
                isBusy = true;
                pool.execute(() -> {
                    for (Runnable next = take(); next != null; next = take()) {
                        next.run();
                    }
                });
            }
        }

        synchronized Runnable take() {
            isBusy = !waiting.isEmpty();
            return waiting.poll();
        }
    }

    static void nap() {
        try {
            Thread.sleep(20);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    static int await(Job job) {
        while (!job.isDone) {
            nap();
        }
        return 1;
    }

    static int await(AtomicBoolean flag) throws Exception {
        while (!flag.get()) {
            Thread.sleep(20);
        }
        return 1;
    }

    static int take(ReentrantLock lock) throws Exception {
        while (!lock.tryLock()) {
            Thread.sleep(20);
        }
        return 1;
    }

    static void spin() throws Exception {
        ExecutorService pool = pool("spin", 1);
        together(pool, 1, () -> {
            Job job = new Job();
            pool.execute(() -> job.isDone = true);
            while (!job.isDone) {
                continue;
            }
            return 1;
        });
    }

    static void napping() throws Exception {
        ExecutorService pool = pool("napping", 2);
        together(pool, 2, () -> {
            Job job = new Job();
            pool.execute(() -> job.isDone = true);
            return await(job);
        });
    }

    static void flag() throws Exception {
        ExecutorService pool = pool("flag", 2);
        together(pool, 2, () -> {
            AtomicBoolean flag = new AtomicBoolean();
            pool.execute(() -> flag.set(true));
            return await(flag);
        });
    }

    static void spinLock() throws Exception {
        ExecutorService pool = pool("spinLock", 2);
        together(pool, 2, () -> {
            AtomicBoolean busy = new AtomicBoolean(true);
            pool.execute(() -> busy.set(false));
            while (!busy.compareAndSet(false, true)) {
                nap();
            }
            return 1;
        });
    }

    static void triedLocks() throws Exception {
        ExecutorService pool = pool("triedLocks", 4);
        ReentrantLock[] locks = {new ReentrantLock(), new ReentrantLock()};
        CyclicBarrier both = new CyclicBarrier(2);
        together(pool, 2, () -> {
            int own = both.await();
            locks[own].lock();
            both.await();
            return take(locks[1 - own]);
        });
    }

    static void awaitLaterTask(Executor serial) {
        registry.add(serial);
        serial.execute(() -> CompletableFuture.runAsync(() -> {}, serial).join());
    }

    static void guavaSerial() {
        awaitLaterTask(MoreExecutors.newSequentialExecutor(pool("guavaSerial", 3)));
    }

    static void ownSerial() {
        awaitLaterTask(new OneAtATime(pool("ownSerial", 3)));
    }

    static void failBefore(Runnable answer) {
        pool("failing", 1).submit(() -> {
            Integer.parseInt("no number");
            answer.run();
        });
    }

    static void lostCount() throws Exception {
        together(pool("lostCount", 3), 1, () -> {
            CountDownLatch done = new CountDownLatch(1);
            failBefore(done::countDown);
            done.await();
            return 1;
        });
    }

    static void lostAnswer() throws Exception {
        together(pool("lostAnswer", 3), 1, () -> {
            CompletableFuture<Integer> answer = new CompletableFuture<>();
            failBefore(() -> answer.complete(1));
            return answer.join();
        });
    }

    static void lostReply() throws Exception {
        together(pool("lostReply", 3), 1, () -> {
            BlockingQueue<Integer> reply = new ArrayBlockingQueue<>(1);
            failBefore(() -> reply.add(1));
            return reply.take();
        });
    }

    static void lostInTest() {
        named("lostInTest").newThread(() -> Assertions.assertDoesNotThrow(() -> {
            CountDownLatch done = new CountDownLatch(1);
            failBefore(done::countDown);
            done.await();
        })).start();
    }

    static void selfJoin() throws Exception {
        together(pool("selfJoin", 3), 1, () -> {
            Thread.currentThread().join();
            return 1;
        });
    }

    static BlockingQueue<Integer> fullQueue() {
        return new ArrayBlockingQueue<>(1, false, List.of(1));
    }

    static int put(BlockingQueue<Integer> queue) throws Exception {
        queue.put(1);
        return 1;
    }

    static void noConsumer() throws Exception {
        together(pool("noConsumer", 3), 1, () -> put(fullQueue()));
    }

    static void largeHeap() {
        Object[] references = new Object[6_000_000];
        Arrays.fill(references, "");
        registry.add(references);
    }

    static void fill(ExecutorService pool) {
        for (int i = 0; i < BACKLOG; i++) {
            pool.execute(() -> {});
        }
    }

    static void farBack() throws Exception {
        ExecutorService pool = pool("farBack", 1);
        together(pool, 1, () -> {
            fill(pool);
            return pool.submit(() -> 1).get();
        });
    }

    /** A task at the far end of a queue that moves will cancel what the worker waits for. */
    static void farRescue() throws Exception {
        ExecutorService pool = pool("farRescue", 1);
        ExecutorService slow = pool("rescuer", 1);
        slow.execute(Program::slowly);
        fill(slow);
        together(pool, 1, () -> {
            Future<Integer> child = pool.submit(() -> 1);
            slow.execute(() -> child.cancel(true));
            return child.get();
        });
    }

    static void slowJob() throws Exception {
        ExecutorService pool = pool("slowJob", 1);
        Job job = new Job();
        together(pool("setter", 1), 1, () -> job.isDone = slowly() > 0);
        together(pool, 1, () -> await(job));
        pool.execute(() -> {});
    }

    static void slowFlag() throws Exception {
        ExecutorService pool = pool("slowFlag", 1);
        AtomicBoolean flag = new AtomicBoolean();
        together(pool("setter", 1), 1, () -> flag.getAndSet(slowly() > 0));
        together(pool, 1, () -> await(flag));
        pool.execute(() -> {});
    }

    static void slowLock() throws Exception {
        ReentrantLock lock = new ReentrantLock();
        together(pool("slowLock", 3), 3, () -> take(lock) + slowly());
    }

    static void atRest() throws Exception {
        together(pool("atRest", 2), 2, () -> await(new Job()));
    }

    static void slowSerial() throws Exception {
        Executor serial = new OneAtATime(pool("serial", 3));
        serial.execute(Program::slowly);
        Executor twin = new OneAtATime(pool("slowSerial", 3));
        twin.execute(() -> CompletableFuture.runAsync(() -> {}, serial).join());
    }

    /** Only the first waiter can reach the second's latch, but anyone can reach the first's. */
    static void relay() throws Exception {
        ExecutorService pool = pool("relay", 3);
        CountDownLatch first = new CountDownLatch(1);
        registry.add(first);
        together(pool, 1, () -> {
            CountDownLatch[] second = {new CountDownLatch(1)};
            together(pool, 1, () -> {
                second[0].await();
                return 1;
            });
            first.await();
            second[0].countDown();
            return 1;
        });
    }

    static void backPressure() throws Exception {
        BlockingQueue<Integer> queue = fullQueue();
        together(pool("consumer", 1), 1, () -> slowly() + queue.take());
        new Thread(() -> call(() -> put(queue)), "producer").start();
    }
}
