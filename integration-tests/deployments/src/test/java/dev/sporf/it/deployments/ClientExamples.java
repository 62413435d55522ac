package dev.sporf.it.deployments;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.attest.PreparedRequest;
import dev.sporf.attest.ResponseVerifier;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import okhttp3.Headers;
import okhttp3.Interceptor;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.ResponseBody;
import okio.Buffer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/** The examples of docs/guides/clients.md. */
final class ClientExamples {
    private ClientExamples() {}

    static OkHttpClient okHttp(ResponseVerifier verifier) {
        Interceptor sporf = chain -> {
            Request sent = chain.request();
            URI url = sent.url().uri();
            Buffer upload = new Buffer();
            if (sent.body() != null) {
                sent.body().writeTo(upload);
            }
            byte[] content = upload.readByteArray();
            PreparedRequest prepared =
                    verifier.prepare(sent.method(), url, sent.headers().toMultimap(), content);
            var request = sent.newBuilder()
                    .url(url.toString())
                    .method(sent.method(), sent.body() == null ? null : RequestBody.create(content));
            prepared.headers().forEach(request::header);

            try (var response = chain.proceed(request.build())) {
                byte[] body = response.body().bytes();
                if (body.length > 0 && "gzip".equalsIgnoreCase(response.header("Content-Encoding"))) {
                    body = new GZIPInputStream(new ByteArrayInputStream(body)).readAllBytes();
                }
                // OkHttp reads a header as UTF-8, and a proof covers its bytes.
                var arrived = response.headers().toMultimap();
                arrived.values()
                        .forEach(lines -> lines.replaceAll(line -> new String(line.getBytes(UTF_8), ISO_8859_1)));
                var covered = new Headers.Builder();
                prepared.verify(response.code(), arrived, body)
                        .headers()
                        .map()
                        .forEach((name, lines) -> lines.forEach(
                                line -> covered.addUnsafeNonAscii(name, new String(line.getBytes(ISO_8859_1), UTF_8))));
                String type = covered.get("Content-Type");
                return response.newBuilder()
                        .headers(covered.build())
                        .body(ResponseBody.create(body, type == null ? null : MediaType.parse(type)))
                        .build();
            }
        };
        return new OkHttpClient.Builder().addNetworkInterceptor(sporf).build();
    }

    static RestClient restClient(ResponseVerifier verifier) {
        ClientHttpRequestInterceptor sporf = (request, content, next) -> {
            PreparedRequest prepared = verifier.prepare(
                    request.getMethod().name(), request.getURI(), lines(request.getHeaders()), content);
            request.getHeaders().setAll(prepared.headers());
            try (var response = next.execute(request, content)) {
                byte[] body = response.getBody().readAllBytes();
                HttpHeaders covered = new HttpHeaders();
                prepared.verify(response.getStatusCode().value(), lines(response.getHeaders()), body)
                        .headers()
                        .map()
                        .forEach(covered::addAll);
                return new Verified(response.getStatusCode(), covered, new ByteArrayInputStream(body));
            }
        };
        return RestClient.builder()
                .requestFactory(new JdkClientHttpRequestFactory())
                .requestInterceptor(sporf)
                .build();
    }

    private static Map<String, List<String>> lines(HttpHeaders headers) {
        Map<String, List<String>> lines = new HashMap<>();
        headers.forEach(lines::put);
        return lines;
    }

    private record Verified(HttpStatusCode getStatusCode, HttpHeaders getHeaders, InputStream getBody)
            implements ClientHttpResponse {
        /** No proof covers the reason phrase. */
        @Override
        public String getStatusText() {
            return "";
        }

        @Override
        public void close() {}
    }
}
