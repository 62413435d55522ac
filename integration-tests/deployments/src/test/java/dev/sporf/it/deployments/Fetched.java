package dev.sporf.it.deployments;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.attest.Level;
import dev.sporf.attest.PreparedRequest;
import dev.sporf.attest.ResponseVerifier;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;

/** A response that has not been judged yet, so that a test can act in between. */
record Fetched(PreparedRequest request, HttpResponse<byte[]> response) {
    static Fetched from(ResponseVerifier verifier, URI url) throws Exception {
        return from(verifier.prepare("GET", url), url);
    }

    /** {@code address} may be one node's, in place of the balancer's that the request was prepared for. */
    static Fetched from(PreparedRequest request, URI address) throws Exception {
        HttpRequest.Builder builder = HttpRequest.newBuilder(address);
        request.headers().forEach(builder::header);
        return new Fetched(request, Deployments.HTTP.send(builder.build(), BodyHandlers.ofByteArray()));
    }

    String header(String name) {
        return response.headers().firstValue(name).orElseThrow();
    }

    String text() {
        return new String(response.body(), UTF_8);
    }

    Level verify(Level level) throws IOException {
        InputStream body = new ByteArrayInputStream(response.body());
        return request.verify(response.statusCode(), response.headers().map(), body, level)
                .verdict()
                .level();
    }
}
