import com.lmax.disruptor.BlockingWaitStrategy;
import com.lmax.disruptor.RingBuffer;
import com.lmax.disruptor.WorkHandler;
import com.lmax.disruptor.dsl.Disruptor;
import com.lmax.disruptor.dsl.ProducerType;
import com.lmax.disruptor.util.DaemonThreadFactory;
import java.util.Arrays;

/** The fire workload on the Disruptor's worker pool: fire PRODUCERS WORKERS BOUND TASK_NS. */
final class DisruptorPool {
    private static final class Slot {
        Runnable task;
    }

    private DisruptorPool() {}

    public static void main(String[] args) throws Exception {
        int producers = Integer.parseInt(args[1]);
        Disruptor<Slot> disruptor = new Disruptor<>(Slot::new, Integer.parseInt(args[3]),
                DaemonThreadFactory.INSTANCE,
                producers == 1 ? ProducerType.SINGLE : ProducerType.MULTI,
                new BlockingWaitStrategy());
        @SuppressWarnings("unchecked")
        WorkHandler<Slot>[] workers =
                (WorkHandler<Slot>[]) new WorkHandler<?>[Integer.parseInt(args[2])];
        Arrays.fill(workers, (WorkHandler<Slot>) slot -> slot.task.run());
        disruptor.handleEventsWithWorkerPool(workers);
        RingBuffer<Slot> ring = disruptor.start();

        Measure.fire(producers,
                task -> ring.publishEvent((slot, sequence, given) -> slot.task = given, task),
                total -> ring.getMinimumGatingSequence() >= total - 1, Long.parseLong(args[4]));
    }
}
