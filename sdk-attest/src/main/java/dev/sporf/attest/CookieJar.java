package dev.sporf.attest;

import java.io.IOException;
import java.net.CookieHandler;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A client's cookie handler, taken out of its hands. The JDK would add cookies after they could be committed to, and
 * would store a response's before it is verified.
 *
 * @param http a client that is set up like the caller's, but for the handler
 */
record CookieJar(HttpClient http, @Nullable CookieHandler handler) {
    static CookieJar takenFrom(HttpClient http) {
        if (http.cookieHandler().isEmpty()) {
            return new CookieJar(http, null);
        }
        HttpClient.Builder twin = HttpClient.newBuilder()
                .version(http.version())
                .sslContext(http.sslContext())
                .sslParameters(http.sslParameters());
        http.proxy().ifPresent(twin::proxy);
        http.authenticator().ifPresent(twin::authenticator);
        http.connectTimeout().ifPresent(twin::connectTimeout);
        http.executor().ifPresent(twin::executor);
        return new CookieJar(twin.build(), http.cookieHandler().get());
    }

    /** The request with its own cookies and the jar's, in one line as both versions of HTTP deliver them. */
    HttpRequest addTo(HttpRequest request) throws IOException {
        List<String> cookies = new ArrayList<>();
        if (handler != null) {
            HttpHeaders stored =
                    HttpHeaders.of(handler.get(request.uri(), request.headers().map()), (name, value) -> true);
            cookies.addAll(stored.allValues("Cookie"));
        }
        cookies.addAll(request.headers().allValues("Cookie"));
        cookies.removeIf(String::isEmpty);
        return cookies.isEmpty()
                ? request
                : HttpRequest.newBuilder(request, (name, value) -> true)
                        .setHeader("Cookie", String.join("; ", cookies))
                        .build();
    }

    /** Keeps only what the proof of a response that has verified covers. */
    void keep(URI url, ResponseProof proof) throws IOException {
        if (handler != null) {
            handler.put(url, Map.of("Set-Cookie", proof.headers().allValues("Set-Cookie")));
        }
    }
}
