package dev.sporf.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Level;
import dev.sporf.attest.Policy;
import dev.sporf.attest.SporfClient;
import dev.sporf.attest.internal.exchange.RequestCommitment;
import dev.sporf.attest.internal.exchange.SaltedHash;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The request's fields, as each container shows them to the filter. */
class VouchedFieldsTest extends Sites {
    /** Jetty keeps common lines in a cache that ignores case. */
    private static final List<String> LINES = List.of(
            "Content-Type: Application/JSON",
            "Content-Type: application/json;charset=utf-8",
            "Content-Type: text/plain; charset=Utf-8",
            "Content-Type: multipart/form-data; boundary=AbC",
            "Content-Type: multipart/form-data; boundary=abc",
            "Content-Type: Multipart/Form-Data",
            "Content-Encoding: GZIP",
            "Accept: Text/HTML",
            "Accept: text/html",
            "Accept-Language: EN-us,en;q=0.5",
            "Accept-Charset: iso-8859-1,UTF-8;q=0.7,*;q=0.3",
            "Authorization: Bearer abc",
            "Authorization: Bearer DEF",
            "Authorization: bearer ghi",
            "Cookie: id=abc",
            "Cookie: id=DEF",
            "Cookie: a=1; b=2",
            "Cookie: a=1;b=2",
            "User-Agent: Shop/1",
            "User-Agent: shop/2",
            "Sec-Fetch-Mode: CORS",
            "X-Tenant: a\tb",
            "X-Tenant: ",
            "X-Tenant: a\nX-Tenant: a\nX-Tenant: b",
            "Cookie: a=1\nCookie: b=2");

    @ParameterizedTest
    @EnumSource
    void genuineFieldsVerify(HttpClient.Version version) throws Exception {
        TestSite site = start(Map.of());
        URI url = site.serve("hello", c -> c.write("hello"));
        SporfClient client = SporfClient.builder(Policy.read(site.policy()))
                .httpClient(HttpClient.newBuilder().version(version).build())
                .build();
        assertThat(LINES).allSatisfy(lines -> {
            // A container fills its cache from the second request on.
            for (int round = 0; round < 3; round++) {
                HttpRequest request =
                        Client.request("GET", url, lines.split(": |\n", -1)).build();
                assertThat(client.send(request).verdict().level()).isEqualTo(Level.SIGNED);
            }
        });
    }

    /** Jetty also caches a connection's earlier lines, and so gives the application a token in an earlier case. */
    @Test
    void theApplicationNeverActsOnATokenInAnotherCase() throws Exception {
        URI url = start(Map.of()).serve("token", c -> c.write(c.request().getHeader("Authorization")));

        try (RawUpload connection = new RawUpload(url)) {
            for (int round = 0; round < 3; round++) {
                connection.postPlain(url, vouchedToken("Bearer abc"), "");
                assertThat(connection.answer().body()).isEqualTo("Bearer abc");
            }
            connection.postPlain(url, vouchedToken("Bearer ABC"), "");
            var answer = connection.answer();
            if (Container.isJetty()) {
                assertThat(answer.headers())
                        .containsEntry("Sporf-Refused", "authorization")
                        .containsEntry("Connection", "close");
            } else {
                assertThat(answer.body()).isEqualTo("Bearer ABC");
            }
        }
        try (RawUpload another = new RawUpload(url)) {
            another.postPlain(url, vouchedToken("Bearer ABC"), "");
            assertThat(another.answer().body()).isEqualTo("Bearer ABC");
        }
    }

    private static String vouchedToken(String token) {
        String entry = RequestCommitment.entry(SaltedHash.salt(new byte[16], "authorization"), "authorization", token);
        return "Content-Length: 0\r\nSporf-Request: v=2, fields=\"authorization=" + entry + "\"\r\nSporf-Salt: "
                + RawUpload.SECRET + "\r\nAuthorization: " + token;
    }

    @Test
    void anEmptyLineCannotHideAFieldFromTheApplication() throws Exception {
        URI url = start(Map.of()).serve("tenant", c -> c.write(c.request().getHeader("X-Tenant")));
        String north = RequestCommitment.entry(SaltedHash.salt(new byte[16], "x-tenant"), "x-tenant", "north");
        String vouched = "Content-Length: 0\r\nSporf-Request: v=2, fields=\"x-tenant=" + north + "\"\r\nSporf-Salt: "
                + RawUpload.SECRET + "\r\n";

        try (RawUpload connection = new RawUpload(url)) {
            connection.postPlain(url, vouched + "X-Tenant: north", "");
            assertThat(connection.answer().body()).isEqualTo("north");
            connection.postPlain(url, vouched + "X-Tenant:\r\nX-Tenant: north", "");
            assertThat(connection.answer().headers()).containsEntry("Sporf-Refused", "x-tenant");
        }
    }

    @Test
    void aFieldThatTheClientDidNotSendIsRefusedBeforeTheApplicationRuns() throws Exception {
        TestSite site = start(Map.of());
        URI url = site.serve("hello", c -> c.note("called"));

        HttpResponse<byte[]> refusal = Client.plain(
                "GET",
                url,
                "Sporf-Request",
                "v=2, fields=\"\"",
                "Sporf-Salt",
                "A".repeat(22),
                "X-HTTP-Method-Override",
                "DELETE");

        assertThat(refusal.statusCode()).isEqualTo(400);
        assertThat(refusal.headers().allValues("Sporf-Refused")).containsExactly("x-http-method-override");
        assertThat(refusal.headers().allValues("Cache-Control")).containsExactly("no-store");
        assertThat(refusal.headers().allValues("Signature")).hasSize(1);
        assertThat(site.notes("hello")).isEmpty();
    }
}
