import static com.google.common.util.concurrent.MoreExecutors.directExecutor;
import static com.google.common.util.concurrent.MoreExecutors.listeningDecorator;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.ListeningExecutorService;
import com.zaxxer.hikari.HikariDataSource;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.sql.Connection;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.handler.AbstractHandler;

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

    static void ask(int port, int question) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream().write(question);
            socket.getInputStream().read();
        }
    }

    /** An event loop hands each request to a pool, where the first asks the same server again. */
    static final class Desk extends SimpleChannelInboundHandler<ByteBuf> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf request) {
            int port = ((InetSocketAddress) context.channel().localAddress()).getPort();
            if (request.readByte() == 1) {
                Shapes.six.submit(() -> {
                    ask(port, 2);
                    return context.writeAndFlush(Unpooled.copyBoolean(true));
                });
            } else {
                Shapes.inner.execute(() -> context.writeAndFlush(Unpooled.copyBoolean(true)));
            }
        }
    }

    static void nettyServer() throws Exception {
        Channel server = new ServerBootstrap().group(new NioEventLoopGroup(1))
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(new Desk());
                    }
                }).bind(InetAddress.getLoopbackAddress(), 0).sync().channel();
        ask(((InetSocketAddress) server.localAddress()).getPort(), 1);
    }

    /** Enough requests that Jetty hands some to the threads that it keeps in reserve. */
    static void jetty() throws Exception {
        Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        server.setHandler(new AbstractHandler() {
            @Override
            public void handle(String path, Request request,
                    javax.servlet.http.HttpServletRequest unused,
                    javax.servlet.http.HttpServletResponse response) {
                request.setHandled(Futures.getUnchecked(other.submit(() -> true)));
            }
        });
        server.start();
        for (int i = 0; i < 30; i++) {
            server.getURI().toURL().openStream().close();
        }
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
