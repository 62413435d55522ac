package dev.sporf.it.release;

import static dev.sporf.it.release.Baseline.assertKept;
import static dev.sporf.it.release.Listings.lines;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.SigningKey;
import dev.sporf.cryptoserver.internal.wire.CryptoserverGrpc;
import dev.sporf.servlet.SporfFilter;
import dev.sporf.share.Origin;
import dev.sporf.share.Provider;
import dev.sporf.share.ShareClient;
import dev.sporf.timeserver.TimeServer;
import io.grpc.MethodDescriptor;
import jakarta.servlet.DispatcherType;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Asks running servers for their routes, and holds the answers to api-baseline/routes.txt. */
class RoutesTest {
    private static final String BASE = "/.well-known/sporf/";
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    @TempDir
    Path folder;

    @Test
    void routes() throws Exception {
        assertKept("routes", filter() + timeServer() + share() + cryptoserver());
    }

    private String filter() throws Exception {
        ServletContextHandler application = new ServletContextHandler();
        application.addFilter(new SporfFilter(settings("web")), "/*", EnumSet.allOf(DispatcherType.class));
        Server server = serve(application);
        try {
            List<String> routes = endpoints(server.getURI());
            assertThat(get(server.getURI().resolve(BASE + "js/sporf.js")).statusCode())
                    .isEqualTo(200);
            routes.add("GET js/sporf.js");
            return listing("filter", routes);
        } finally {
            server.stop();
        }
    }

    private String timeServer() throws Exception {
        Map<String, String> settings = new HashMap<>(settings("time"));
        settings.put("port", "0");
        try (TimeServer server = TimeServer.start(settings)) {
            return listing("timeserver", endpoints(server.uri()));
        }
    }

    private String share() throws Exception {
        SigningKey key = SigningKey.generate();
        try (Origin origin = Origin.builder(key, Files.createDirectory(folder.resolve("shared")))
                        .build();
                Provider provider =
                        new Provider(ShareClient.builder(key.verifyingKey()).build())) {
            ServletContextHandler application = new ServletContextHandler();
            application.addServlet(origin, "/share/*");
            application.addServlet(provider, Provider.PATH);
            Server server = serve(application);
            try {
                return "origin " + allowed(server.getURI().resolve("/share/object")) + " OBJECT\n" + "provider "
                        + allowed(server.getURI().resolve(Provider.PATH)) + " " + Provider.PATH + "\n";
            } finally {
                server.stop();
            }
        }
    }

    private static String cryptoserver() {
        var methods = CryptoserverGrpc.getServiceDescriptor().getMethods();
        return lines(
                "cryptoserver ",
                methods.stream().map(MethodDescriptor::getFullMethodName).toList());
    }

    private Map<String, String> settings(String state) {
        return Map.of("tpm", "software", "state-dir", folder.resolve(state).toString());
    }

    /** The refusal of an unknown endpoint lists the known ones, each as METHOD NAME. */
    private static List<String> endpoints(URI server) throws Exception {
        String refusal = get(server.resolve(BASE + "unknown")).body().strip();
        assertThat(refusal).contains("these are: ");
        return new ArrayList<>(List.of(refusal.replaceFirst(".*these are: ", "").split(", ", -1)));
    }

    private static String listing(String server, List<String> routes) {
        return lines(
                server + " ",
                routes.stream().map(route -> route.replace(" ", " " + BASE)).toList());
    }

    private static String allowed(URI url) throws Exception {
        return get(url).headers().firstValue("Allow").orElseThrow();
    }

    private static HttpResponse<String> get(URI url) throws Exception {
        return HTTP.send(HttpRequest.newBuilder(url).build(), BodyHandlers.ofString());
    }

    private static Server serve(ServletContextHandler application) throws Exception {
        Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        server.setHandler(application);
        server.start();
        return server;
    }
}
