package dev.sporf.prover.internal.node;

import dev.sporf.internal.codec.FormatException;
import dev.sporf.prover.EndpointCall;
import dev.sporf.prover.RequestHead;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A node's endpoints, apart from any HTTP server. Once its routes are added, it is thread-safe and never blocks. */
public final class Routes {
    /** Where the endpoints are, below an application's own path. */
    public static final String BASE = "/.well-known/sporf/";

    /** No request to an endpoint needs a longer body. */
    public static final int MAX_BODY = 64 << 10;

    private static final Pattern ACCEPTS_GZIP =
            Pattern.compile("(?i)(?:^|,)\\s*gzip\\s*(?:$|,|;\\s*q=(?:1|0\\.0*[1-9]))");

    /** A request. {@code argument} is what follows the route's name in the path. */
    public record Call(String argument, @Nullable String query, byte[] body, boolean acceptsGzip) {}

    /** Answers a call, or throws a {@link FormatException} that says what is wrong with it. */
    public interface Handler {
        CompletableFuture<EndpointReply> handle(Call call);
    }

    private record Route(String method, Handler handler) {}

    private final Map<String, Route> routes = new TreeMap<>();

    /** A name that ends with "/" takes an argument. */
    public Routes add(String method, String name, Handler handler) {
        routes.put(name, new Route(method, handler));
        return this;
    }

    public Routes add(NodeFileEndpoints nodeFiles) {
        return add("GET", "log/", call -> nodeFiles.log(call.argument, call.query, call.acceptsGzip))
                .add("GET", "certificate/", call -> nodeFiles.certificate(call.argument));
    }

    /** Answers a request to a server whose endpoints are at the path {@code base}. A fault is logged, and gives a 500. */
    public CompletableFuture<EndpointReply> answer(String base, EndpointCall call) {
        RequestHead head = call.head();
        if (!head.path().startsWith(base)) {
            return now(EndpointReply.error(404, "the endpoints are under " + base));
        }
        boolean gzip = head.lines("Accept-Encoding").stream().anyMatch(ACCEPTS_GZIP.asPredicate());
        // As a stage, so that a handler that throws is answered like one whose future fails.
        return CompletableFuture.completedFuture(head.path().substring(base.length()))
                .thenCompose(path -> answer(head.method(), path, head.query(), call.body(), gzip))
                .exceptionally(EndpointReply::failure);
    }

    /** Answers a request whose {@code path} is below the endpoint base, with no "/" in front. HEAD counts as GET. */
    public CompletableFuture<EndpointReply> answer(
            String method, String path, @Nullable String query, byte[] body, boolean acceptsGzip) {
        int slash = path.indexOf('/');
        String name = slash < 0 ? path : path.substring(0, slash + 1);
        Route route = routes.get(name);
        if (route == null) {
            return now(EndpointReply.error(404, "no such endpoint; these are: " + list()));
        }
        if (!route.method.equals(method.equals("HEAD") ? "GET" : method)) {
            return now(EndpointReply.error(405, "use " + route.method).with("Allow", route.method));
        }
        if (body.length > MAX_BODY) {
            return now(EndpointReply.error(413, "the body is larger than 64 KiB"));
        }
        try {
            return route.handler.handle(new Call(path.substring(name.length()), query, body, acceptsGzip));
        } catch (FormatException e) {
            return now(EndpointReply.error(400, String.valueOf(e.getMessage())));
        }
    }

    private String list() {
        return routes.entrySet().stream()
                .map(route -> route.getValue().method + " " + route.getKey())
                .collect(Collectors.joining(", "));
    }

    public static CompletableFuture<EndpointReply> now(EndpointReply reply) {
        return CompletableFuture.completedFuture(reply);
    }
}
