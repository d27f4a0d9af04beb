import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;

/** Virtual threads on carriers of our choosing, by reflection so that JDK 17 compiles it. */
final class VirtualThreads {
    static final boolean EXIST = Runtime.version().feature() >= 21;

    private static final Method PIN = continuation("pin");
    private static final Method UNPIN = continuation("unpin");

    private VirtualThreads() {}

    private static Method continuation(String name) {
        try {
            return EXIST ? Class.forName("jdk.internal.vm.Continuation").getMethod(name) : null;
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static ThreadFactory on(Executor carriers) {
        try {
            Constructor<?> builder = Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder")
                                         .getDeclaredConstructor(Executor.class);
            builder.setAccessible(true);
            return (ThreadFactory) Class.forName("java.lang.Thread$Builder")
                .getMethod("factory")
                .invoke(builder.newInstance(carriers));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** `synchronized` pins only up to JDK 23, and this does in every release. */
    static void setPinned(boolean pinned) {
        try {
            (pinned ? PIN : UNPIN).invoke(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
}
