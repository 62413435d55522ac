package dev.sporf.it.release;

import static dev.sporf.it.release.Baseline.assertKept;
import static dev.sporf.it.release.Listings.lines;
import static dev.sporf.it.release.Listings.settingsNamedBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import dev.sporf.cryptoserver.internal.server.Server;
import dev.sporf.cryptoserver.internal.wire.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the cryptoserver's protocol, and the members of its two files, to the listings in api-baseline/. */
class CryptoserverTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String SAMPLES = "cryptoserver/src/test/resources/version-1/";

    @TempDir
    Path folder;

    @Test
    void protocol() throws IOException {
        FileDescriptor schema = Schema.getDescriptor();
        assertThat(schema.getEnumTypes())
                .as("enums, which this test does not list")
                .isEmpty();
        StringBuilder listing = new StringBuilder();
        for (var service : schema.getServices()) {
            listing.append("service " + service.getFullName() + "\n");
            listing.append(lines(
                    "  ",
                    service.getMethods().stream()
                            .map(CryptoserverTest::describe)
                            .toList()));
        }
        for (Descriptor message : schema.getMessageTypes()) {
            assertThat(message.getNestedTypes())
                    .as("nested types, which this test does not list")
                    .isEmpty();
            listing.append("message " + message.getName() + "\n");
            listing.append(lines(
                    "  ",
                    message.getFields().stream().map(CryptoserverTest::describe).toList()));
        }
        assertKept("cryptoserver-protocol", listing.toString());
    }

    private static String describe(MethodDescriptor method) {
        return "%s(%s%s) returns %s%s"
                .formatted(
                        method.getName(),
                        method.isClientStreaming() ? "stream " : "",
                        method.getInputType().getName(),
                        method.isServerStreaming() ? "stream " : "",
                        method.getOutputType().getName());
    }

    private static String describe(FieldDescriptor field) {
        OneofDescriptor oneof = field.getContainingOneof();
        String type = field.getType() == FieldDescriptor.Type.MESSAGE
                ? field.getMessageType().getName()
                : field.getType().name().toLowerCase(Locale.ROOT);
        return field.getNumber() + " " + field.getName() + ": " + (field.isRepeated() ? "repeated " : "") + type
                + (oneof == null ? "" : ", in oneof " + oneof.getName());
    }

    @Test
    void files() throws IOException {
        assertKept(
                "cryptoserver-files",
                members("server.json", "", "")
                        + members("server.json", "/backends/java", "jdk back end: ")
                        + members("server.json", "/backends/native", "corretto back end: ")
                        + members("server.json", "/backends/hsm", "pkcs11 back end: ")
                        + members("server.json", "/keys/www", "key in a file: ")
                        + members("server.json", "/keys/orders", "key on a token: ")
                        + members("access.json", "", "")
                        + members("access.json", "/clients/shop", "client: ")
                        + members("access.json", "/clients/shop/keys/orders", "grant of a batch key: ")
                        + members("access.json", "/clients/front/keys/www", "grant of a raw key: "));
    }

    /** Adds an unknown member to the sample's object at {@code pointer}. Its refusal lists the known ones. */
    private String members(String file, String pointer, String place) throws IOException {
        for (String name : List.of("server.json", "access.json")) {
            JsonNode sample = JSON.readTree(Checkout.read(SAMPLES + name));
            if (name.equals(file)) {
                sample.withObject(pointer).put("unknown", 1);
            }
            JSON.writeValue(folder.resolve(name).toFile(), sample);
        }
        List<String> names = settingsNamedBy(() -> Server.start(folder, "127.0.0.1", 0));
        String page = Checkout.read("docs/formats/cryptoserver.md");
        names.forEach(name -> assertThat(page).containsPattern("[`.]" + name + "[`.]"));
        return lines(file + " " + place, names);
    }
}
