import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Scanner;
import java.util.concurrent.Executors;

/** A page that fetches a price over HTTP: from its own server, or with -Dfixed from a second. */
public final class SelfCalls {
    interface Client {
        void get(URI uri) throws IOException, InterruptedException;
    }

    static HttpServer listen() throws IOException {
        return listen(7);
    }

    static HttpServer listen(int threads) throws IOException {
        HttpServer server =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(Executors.newFixedThreadPool(threads));
        server.start();
        return server;
    }

    static URI uri(HttpServer server, String path) {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + path);
    }

    static void reply(HttpExchange exchange) throws IOException {
        exchange.sendResponseHeaders(200, 1);
        exchange.getResponseBody().write('1');
        exchange.close();
    }

    static void fetch(URI uri) throws IOException {
        try (InputStream body = uri.toURL().openStream()) {
            body.readAllBytes();
        }
    }

    static void relay(HttpServer server, String path, Client client, URI next) {
        server.createContext(path, exchange -> {
            try {
                client.get(next);
            } catch (InterruptedException e) {
                throw new IOException(e);
            }
            reply(exchange);
        });
    }

    static void serve(Client client) throws Exception {
        HttpServer pages = listen();
        HttpServer prices = Shapes.fixed ? listen() : pages;
        prices.createContext("/price", SelfCalls::reply);
        relay(pages, "/page", client, uri(prices, "/price"));
        client.get(uri(pages, "/page"));
    }

    static void blocking() throws Exception {
        serve(SelfCalls::fetch);
    }

    static void selecting() throws Exception {
        HttpClient client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
        serve(uri -> client.send(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofString()));
    }

    static void frozen() throws Exception {
        HttpServer server = listen(1);
        server.createContext("/price", SelfCalls::reply);
        relay(server, "/page", SelfCalls::fetch, uri(server, "/price"));
        fetch(uri(server, "/page"));
    }

    /** The page asks a second JVM, which asks the first for its stock unless -Dfixed is set. */
    static void twoJvms() throws Exception {
        HttpServer pages = listen();
        pages.createContext("/stock", SelfCalls::reply);
        Process other = new ProcessBuilder(System.getProperty("java.home") + "/bin/java",
                "-XX:TieredStopAtLevel=1", "-Dfixed=" + Shapes.fixed, "-cp",
                System.getProperty("java.class.path"), "SelfCalls", uri(pages, "/stock").toString())
                .start();
        URI price = URI.create(new Scanner(other.getInputStream()).nextLine());
        relay(pages, "/page", SelfCalls::fetch, price);
        fetch(uri(pages, "/page"));
        other.getOutputStream().close();
        other.waitFor();
    }

    /** The second JVM. */
    public static void main(String[] arguments) throws IOException {
        HttpServer prices = listen();
        relay(prices, "/price", Shapes.fixed ? uri -> { } : SelfCalls::fetch,
                URI.create(arguments[0]));
        System.out.println(uri(prices, "/price"));
        System.in.read();
        System.exit(0);
    }
}
