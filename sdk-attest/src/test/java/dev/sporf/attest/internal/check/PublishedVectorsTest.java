package dev.sporf.attest.internal.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Exchange;
import dev.sporf.attest.internal.wire.SignatureBase;
import dev.sporf.attest.testing.PublicVectors;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The RFCs' examples cover other lists of components than ours, so they are compared line by line. */
class PublishedVectorsTest {
    private static List<JsonNode> cases(String rfc) throws IOException {
        return new ObjectMapper()
                .readTree(PublicVectors.path(rfc).resolve("vectors.json").toFile())
                .get("cases")
                .valueStream()
                .toList();
    }

    @Test
    void eachComponentThatWeCoverIsWrittenAsInRfc9421() throws IOException {
        List<String> compared = new ArrayList<>();
        for (JsonNode example : cases("rfc9421")) {
            if (!example.has("request")) {
                continue;
            }
            String[] requestLine = example.at("/request/startLine").asText().split(" ", -1);
            URI url = URI.create(
                    "https://" + headers(example.get("request")).get("Host").get(0) + requestLine[1]);
            Exchange exchange = new Exchange(
                    requestLine[0],
                    "https",
                    url.getAuthority(),
                    url.getRawPath(),
                    url.getRawQuery(),
                    null,
                    null,
                    503,
                    null,
                    "");
            List<String> theirs = example.get("signatureBase").asText().lines().toList();
            String parameters = theirs.get(theirs.size() - 1).split(": ", 2)[1];
            byte[] ours = SignatureBase.of(exchange.withDigest(new byte[32]), parameters);
            for (String line : new String(ours, ISO_8859_1).lines().toList()) {
                String component = line.split(": ", 2)[0];
                if (theirs.stream().anyMatch(other -> other.startsWith(component + ": "))) {
                    assertThat(theirs).contains(line);
                    compared.add(component);
                }
            }
        }
        assertThat(compared)
                .contains("\"@status\"", "\"@method\";req", "\"@authority\";req", "\"@path\";req", "\"@query\";req")
                .contains("\"@signature-params\"");
    }

    @Test
    void digestFieldsAreWrittenAsInRfc9530() throws IOException {
        assertThat(cases("rfc9530"))
                .filteredOn(example -> example.get("value").asText().startsWith("sha-256="))
                .hasSizeGreaterThan(4)
                .allSatisfy(example -> {
                    byte[] content =
                            HexFormat.of().parseHex(example.get("contentHex").asText());
                    assertThat(Exchange.digestValue(Bytes.sha256(content)))
                            .isEqualTo(example.get("value").asText());
                });
    }

    private static Map<String, List<String>> headers(JsonNode message) {
        Map<String, List<String>> headers = new HashMap<>();
        message.get("headers")
                .forEach(field ->
                        headers.put(field.get(0).asText(), List.of(field.get(1).asText())));
        return headers;
    }
}
