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
import java.util.concurrent.Executors;

/** A page that fetches a price over HTTP: from its own server, or with -Dfixed from a second. */
public final class SelfCalls {
    interface Client {
        void get(URI uri) throws IOException, InterruptedException;
    }

    static HttpServer listen() throws IOException {
        HttpServer server =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(Executors.newFixedThreadPool(7));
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

    static void serve(Client client) throws Exception {
        HttpServer pages = listen();
        HttpServer prices = Shapes.fixed ? listen() : pages;
        prices.createContext("/price", SelfCalls::reply);
        pages.createContext("/page", exchange -> {
            try {
                client.get(uri(prices, "/price"));
            } catch (InterruptedException e) {
                throw new IOException(e);
            }
            reply(exchange);
        });
        client.get(uri(pages, "/page"));
    }

    static void blocking() throws Exception {
        serve(SelfCalls::fetch);
    }

    static void selecting() throws Exception {
        HttpClient client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
        serve(uri -> client.send(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofString()));
    }
}
