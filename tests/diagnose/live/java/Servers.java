import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.AbstractHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Tomcat and Jetty on loopback, and clients for them. */
class Servers extends Program {
    static final int REQUESTS = 200_000;
    static volatile Callable<?> work = () -> 1;
    static int tomcatPort;
    static int jettyPort;

    @SuppressWarnings("deprecation") // its successor is only in the latest releases
    static void tomcat() throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(System.getProperty("java.class.path").split(":")[0]);
        tomcat.setSilent(true);
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.getConnector().setProperty("minSpareThreads", "2");
        tomcat.getConnector().setProperty("maxThreads", "4");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "work", new HttpServlet() {
            @Override
            protected void doGet(HttpServletRequest request, HttpServletResponse response) {
                call(work);
            }
        });
        context.addServletMappingDecoded("/", "work");
        tomcat.start();
        tomcatPort = tomcat.getConnector().getLocalPort();
    }

    static void jetty() throws Exception {
        QueuedThreadPool threads = new QueuedThreadPool(9, 5);
        threads.setName("jetty");
        Server server = new Server(threads);
        ServerConnector connector = new ServerConnector(server, 1, 1);
        connector.setHost("127.0.0.1");
        server.addConnector(connector);
        server.setHandler(new AbstractHandler() {
            @Override
            public void handle(String path, Request request,
                    javax.servlet.http.HttpServletRequest unused,
                    javax.servlet.http.HttpServletResponse response) {
                request.setHandled(true);
            }
        });
        server.start();
        jettyPort = connector.getLocalPort();
    }

    static int fetch(int port) throws IOException {
        try (var reply = URI.create("http://127.0.0.1:" + port + "/").toURL().openStream()) {
            return reply.read();
        }
    }

    static void load() throws Exception {
        together(pool("client", 6), 6, () -> {
            for (int i = 0; i < REQUESTS; i++) {
                fetch(i % 2 == 0 ? tomcatPort : jettyPort);
            }
            return 1;
        });
    }

    /** Fails, and so ends the program, unless both still serve. */
    static void ask() throws Exception {
        fetch(tomcatPort);
        fetch(jettyPort);
    }

    static void callItself() throws Exception {
        CountDownLatch full = new CountDownLatch(4);
        work = () -> {
            full.countDown();
            full.await();
            return fetch(tomcatPort);
        };
        ExecutorService clients = pool("client", 4);
        together(clients, 4, () -> fetch(tomcatPort));
        full.await();
    }
}
