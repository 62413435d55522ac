package dev.sporf.it.deployments;

import dev.sporf.attest.PreparedRequest;
import dev.sporf.attest.ResponseVerifier;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.ResponseBody;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/** The examples of docs/guides/clients.md. */
final class ClientExamples {
    private ClientExamples() {}

    static OkHttpClient okHttp(ResponseVerifier verifier) {
        Interceptor sporf = chain -> {
            URI url = chain.request().url().uri();
            PreparedRequest prepared = verifier.prepare(chain.request().method(), url);
            var request = chain.request().newBuilder().url(url.toString());
            prepared.headers().forEach(request::header);
            try (var response = chain.proceed(request.build())) {
                byte[] body = response.body().bytes();
                prepared.verify(response.code(), response.headers().toMultimap(), body);
                return response.newBuilder()
                        .body(ResponseBody.create(body, response.body().contentType()))
                        .build();
            }
        };
        return new OkHttpClient.Builder()
                .followRedirects(false)
                .addInterceptor(sporf)
                .build();
    }

    static RestClient restClient(ResponseVerifier verifier) {
        ClientHttpRequestInterceptor sporf = (request, content, next) -> {
            PreparedRequest prepared = verifier.prepare(request.getMethod().name(), request.getURI());
            request.getHeaders().setAll(prepared.headers());
            var response = next.execute(request, content);
            Map<String, List<String>> headers = new HashMap<>();
            response.getHeaders().forEach(headers::put);
            try {
                prepared.verify(
                        response.getStatusCode().value(),
                        headers,
                        response.getBody().readAllBytes());
                return response;
            } catch (IOException e) {
                response.close();
                throw e;
            }
        };
        return RestClient.builder()
                .requestFactory(new BufferingClientHttpRequestFactory(new JdkClientHttpRequestFactory()))
                .requestInterceptor(sporf)
                .build();
    }
}
