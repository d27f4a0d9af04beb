import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.RecursiveAction;

/** The workloads of nested_workloads.h, and the chains, on ForkJoinPool. Prints milliseconds. */
@SuppressWarnings("serial")
final class JdkNested {
    private static final byte[] VISITS = new byte[(1 << 22) - 1];
    private static final int QUEENS = 12;
    private static ForkJoinPool pool;
    private static long seed;

    private JdkNested() {}

    public static void main(String[] args) throws Exception {
        pool = new ForkJoinPool(args.length > 1 ? Integer.parseInt(args[1]) : 2);
        Callable<Double> round = switch (args[0]) {
            case "fib" -> () -> timeOf(new Fib(30), 832_040);
            case "tree" -> JdkNested::tree;
            case "sort" -> JdkNested::sort;
            case "queens" -> () -> timeOf(new Queen(0), 14_200);
            case "uneven" -> () -> timeOf(new Forest(10_000), 1_124_384);
            case "server" -> JdkNested::server;
            case "chains" -> JdkNested::chains;
            default -> throw new IllegalArgumentException(args[0]);
        };
        System.out.println(Measure.medianOfRounds(round));
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw new IllegalStateException("a wrong result");
        }
    }

    private static double millisSince(long start) {
        return (System.nanoTime() - start) / 1e6;
    }

    private static long churn(long value, int steps) {
        for (int i = 0; i < steps; i++) {
            value = (value + 1) * 0x9E3779B97F4A7C15L;
            value ^= value >>> 29;
        }
        return value;
    }

    /** Fields in place of a RecursiveTask's result, which would be boxed. */
    private abstract static class Part extends RecursiveAction {
        final long input;
        long output;

        Part(long input) {
            this.input = input;
        }
    }

    private static double timeOf(Part top, long expected) {
        long start = System.nanoTime();
        pool.invoke(top);
        require(top.output == expected);
        return millisSince(start);
    }

    private static long sumOf(Part... parts) {
        ForkJoinTask.invokeAll(parts);
        long sum = 0;
        for (Part part : parts) {
            sum += part.output;
        }
        return sum;
    }

    private static final class Fib extends Part {
        Fib(long input) {
            super(input);
        }

        @Override
        protected void compute() {
            output = fib(input);
        }

        private static long fib(long n) {
            if (n < 2) {
                return n;
            }
            Fib forked = new Fib(n - 1);
            forked.fork();
            long called = fib(n - 2);
            forked.join();
            return forked.output + called;
        }
    }

    private static final class Branch extends RecursiveAction {
        private final int index;

        Branch(int index) {
            this.index = index;
        }

        @Override
        protected void compute() {
            VISITS[index]++;
            if (2 * index + 1 < VISITS.length) {
                new Branch(2 * index + 1).fork();
                new Branch(2 * index + 2).fork();
            }
        }
    }

    private static double tree() {
        Arrays.fill(VISITS, (byte) 0);
        long start = System.nanoTime();
        pool.submit(() -> {
            new Branch(0).fork();
            ForkJoinTask.helpQuiesce();
        }).join();
        double millis = millisSince(start);
        for (byte visit : VISITS) {
            require(visit == 1);
        }
        return millis;
    }

    private static final class Sort extends RecursiveAction {
        private static final int[] NUMBERS = new int[10_000_000];
        private final int first;
        private final int last;

        Sort(int first, int last) {
            this.first = first;
            this.last = last;
        }

        @Override
        protected void compute() {
            if (last - first < 2048) {
                sortSerially(first, last);
            } else {
                int middle = partition(first, last);
                invokeAll(new Sort(middle + 1, last), new Sort(first, middle));
            }
        }

        private static void sortSerially(int first, int last) {
            while (first < last) {
                int middle = partition(first, last);
                sortSerially(first, middle);
                first = middle + 1;
            }
        }

        private static int partition(int first, int last) {
            int pivot = NUMBERS[first + (last - first) / 2];
            for (int low = first, high = last;; low++, high--) {
                while (NUMBERS[low] < pivot) {
                    low++;
                }
                while (NUMBERS[high] > pivot) {
                    high--;
                }
                if (low >= high) {
                    return high;
                }
                int swapped = NUMBERS[low];
                NUMBERS[low] = NUMBERS[high];
                NUMBERS[high] = swapped;
            }
        }
    }

    private static double sort() {
        int[] numbers = Sort.NUMBERS;
        Arrays.setAll(numbers, i -> (int) (churn(seed++, 2) >>> 33));
        long start = System.nanoTime();
        pool.invoke(new Sort(0, numbers.length - 1));
        double millis = millisSince(start);
        for (int i = 1; i < numbers.length; i++) {
            require(numbers[i - 1] <= numbers[i]);
        }
        return millis;
    }

    private static final class Queen extends Part {
        Queen(long input) {
            super(input);
        }

        @Override
        protected void compute() {
            long row = (1L << QUEENS) - 1;
            long columns = input & row;
            long left = input >> 16 & row;
            long right = input >> 32;
            long safe = row & ~(columns | left | right);
            Part[] parts = new Part[Long.bitCount(safe)];
            for (int i = 0; safe != 0; safe &= safe - 1) {
                long bit = safe & -safe;
                parts[i++] =
                        new Queen((columns | bit) | (left | bit) << 17 | (right | bit) >> 1 << 32);
            }
            output = parts.length > 0 ? sumOf(parts) : columns == row ? 1 : 0;
        }
    }

    private static final class Node extends Part {
        Node(long input) {
            super(input);
        }

        @Override
        protected void compute() {
            output = count(input);
        }

        static long count(long input) {
            long hash = churn(input, 50);
            if ((hash >>> 1) % 1000 >= 124) {
                return 1;
            }
            Part[] parts = new Part[8];
            Arrays.setAll(parts, i -> new Node(hash + i));
            return 1 + sumOf(parts);
        }
    }

    private static final class Forest extends Part {
        Forest(long input) {
            super(input);
        }

        @Override
        protected void compute() {
            long count = input & 0xFFFF;
            output = count == 1 ? Node.count(input)
                                : sumOf(new Forest(input - count + count / 2),
                                        new Forest(input + (count / 2 << 16) - count / 2));
        }
    }

    private static final class LookUp extends Part {
        LookUp(long input) {
            super(input);
        }

        @Override
        protected void compute() {
            output = churn(input, 300) | 1;
        }
    }

    private static double server() throws InterruptedException {
        long[] answers = new long[20_000];
        CountDownLatch left = new CountDownLatch(answers.length);
        long start = System.nanoTime();
        for (int i = 0; i < answers.length; i++) {
            int request = i;
            pool.execute(() -> {
                Part[] parts = new Part[9];
                Arrays.setAll(parts, j -> new LookUp(request + j));
                answers[request] = sumOf(parts);
                left.countDown();
            });
        }
        left.await();
        double millis = millisSince(start);
        require(Arrays.stream(answers).allMatch(answer -> (answer & 1) == 1));
        return millis;
    }

    private static double chains() {
        long[][] counts = new long[100][8];
        CompletableFuture<?>[] ends = new CompletableFuture<?>[counts.length];
        long start = System.nanoTime();
        for (int i = 0; i < counts.length; i++) {
            long[] count = counts[i];
            Runnable link = () -> count[0]++;
            CompletableFuture<Void> head = new CompletableFuture<>();
            ends[i] = head;
            for (int j = 0; j < 10_000; j++) {
                ends[i] = ends[i].thenRunAsync(link, pool);
            }
            head.complete(null);
        }
        CompletableFuture.allOf(ends).join();
        require(Arrays.stream(counts).allMatch(count -> count[0] == 10_000));
        return millisSince(start);
    }
}
