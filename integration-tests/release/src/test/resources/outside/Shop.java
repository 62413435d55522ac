package shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.attest.Level;
import dev.sporf.attest.Policy;
import dev.sporf.attest.RejectedException;
import dev.sporf.attest.SporfClient;
import dev.sporf.messaging.Inbox;
import dev.sporf.messaging.Outbox;
import dev.sporf.messaging.SequenceStore;
import dev.sporf.servlet.SporfFilter;
import dev.sporf.timeserver.TimeServer;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Map;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

/** An application outside Sporf's modules. Its argument is the {@code tpm} setting. */
public final class Shop {
    public static void main(String[] args) throws Exception {
        System.out.println("module: " + SporfFilter.class.getModule().getName());
        if (args[0].equals("software")) {
            sendAMessage();
            serveAPage();
        } else {
            try (TimeServer server = TimeServer.start(Map.of("tpm", args[0], "port", "0"))) {
                System.out.println("time: " + status(server.uri().resolve("/.well-known/sporf/time/" + "A".repeat(22))));
            }
        }
    }

    private static void sendAMessage() {
        SigningKey key = SigningKey.generate();
        Inbox.Builder inboxes = Inbox.builder(
                KeyRing.of(key.verifyingKey()), (signer, sender) -> true, "chat", SequenceStore.inMemory());
        try (Outbox outbox = Outbox.builder(key, "chat", SequenceStore.inMemory()).build();
                Inbox inbox = inboxes.build(delivery ->
                        System.out.println("delivered: " + new String(delivery.envelope().payload(), UTF_8)))) {
            inbox.receive(outbox.send("alice", "lobby", "hello".getBytes(UTF_8)).join());
        }
    }

    private static void serveAPage() throws Exception {
        ServletContextHandler application = new ServletContextHandler();
        SporfFilter filter = new SporfFilter(Map.of("tpm", "software", "exclude", "/unfiltered"));
        application.addFilter(filter, "/*", EnumSet.allOf(DispatcherType.class)).setAsyncSupported(true);
        application.addServlet(new Page(), "/*");
        Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
        server.setHandler(application);
        server.start();
        try {
            URI root = server.getURI();
            System.out.println("script: " + status(root.resolve("/.well-known/sporf/js/sporf.js")));
            SporfClient client = SporfClient.builder(Policy.read(Path.of("sporf-state/policy.json"))).build();
            System.out.println("page: " + client.send(get(root), Level.ATTESTED).verdict().level());
            client.send(get(root.resolve("/unfiltered")));
        } catch (RejectedException e) {
            System.out.println("unfiltered: " + e.reason());
        } finally {
            server.stop();
        }
    }

    private static HttpRequest get(URI url) {
        return HttpRequest.newBuilder(url).build();
    }

    private static int status(URI url) throws IOException, InterruptedException {
        return HttpClient.newHttpClient().send(get(url), BodyHandlers.discarding()).statusCode();
    }

    private static final class Page extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.getWriter().print("open");
        }
    }
}
