import static com.google.common.util.concurrent.MoreExecutors.directExecutor;
import static com.google.common.util.concurrent.MoreExecutors.listeningDecorator;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.ListeningExecutorService;
import com.zaxxer.hikari.HikariDataSource;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import java.sql.Connection;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;

/** Designs on well-known libraries, which -Dfixed repairs as it does those of Shapes. */
public final class Libraries {
    static final ListeningExecutorService inner = listeningDecorator(Shapes.inner);
    static final ListeningExecutorService other = listeningDecorator(Designs.five);

    /** Its sources have ended before it is derived, so only the links show what it needs. */
    static void guavaList() throws Exception {
        Shapes.request(() -> {
            ListenableFuture<Integer> first = inner.submit(Designs::leaf);
            ListenableFuture<Integer> second = other.submit(Designs::leaf);
            Thread.sleep(50);
            return Futures.transform(Futures.allAsList(java.util.List.of(first, second)),
                    all -> all.size(), directExecutor()).get();
        });
    }

    static void guavaAsync() throws Exception {
        Shapes.request(() -> Futures.transformAsync(other.submit(Designs::leaf),
                x -> inner.submit(Designs::leaf), directExecutor()).get());
    }

    static void guavaCallbacks() throws Exception {
        ListenableFuture<Integer> first = other.submit(Designs::leaf);
        ListenableFuture<Integer> second = Futures.transform(first, x -> x + 1, other);
        Futures.whenAllSucceed(first, second)
                .call(() -> Futures.getDone(first) + second.get(), other).get();
    }

    static void netty() throws Exception {
        EventLoopGroup loops = new NioEventLoopGroup(2);
        EventLoopGroup next = Shapes.fixed ? new NioEventLoopGroup(2) : loops;
        loops.submit(() -> next.submit(Designs::leaf).get()).get();
    }

    static void audit(DataSource source) throws Exception {
        Shapes.request(() -> {
            Connection first = source.getConnection();
            if (Shapes.fixed) {
                first.close();
            }
            source.getConnection().close();
            first.close();
            return null;
        });
    }

    static void dbcp() throws Exception {
        BasicDataSource source = new BasicDataSource();
        source.setUrl("jdbc:h2:mem:");
        source.setMaxTotal(3);
        audit(source);
    }

    static void hikari() throws Exception {
        HikariDataSource source = new HikariDataSource();
        source.setJdbcUrl("jdbc:h2:mem:");
        source.setMaximumPoolSize(3);
        audit(source);
    }
}
