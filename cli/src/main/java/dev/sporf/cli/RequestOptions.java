package dev.sporf.cli;

import dev.sporf.attest.internal.policy.WebOrigin;
import dev.sporf.internal.files.WholeFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Option;

/** The request of {@code sporf fetch}. Its options mean what curl's do. */
final class RequestOptions {
    private static final String CONTENT_TYPE = "Content-Type";
    private static final int MAX_TEXT_BYTES = 64 << 20;

    @Option(
            names = {"-X", "--request"},
            paramLabel = "METHOD",
            description = "Default: GET, or POST with a body.")
    @Nullable
    String method;

    @Option(
            names = {"-H", "--header"},
            paramLabel = "'NAME: VALUE'",
            description = "A request header; may repeat. With no value, it is not sent.")
    List<String> headers = new ArrayList<>();

    @ArgGroup(multiplicity = "0..*")
    List<Data> data = new ArrayList<>();

    /** One part of the body. */
    static final class Data {
        @Option(
                names = {"-d", "--data"},
                paramLabel = "TEXT|@FILE",
                description = "The body, by default a form. A file loses its line ends. Parts are joined with '&'.")
        @Nullable
        String text;

        @Option(
                names = "--data-binary",
                paramLabel = "TEXT|@FILE",
                description = "Likewise, but a file of any size is sent as it is. @- is standard input.")
        @Nullable
        String binary;

        @Option(names = "--data-raw", paramLabel = "TEXT", description = "Likewise, but '@' means nothing.")
        @Nullable
        String raw;

        BodyPublisher publisher() throws IOException {
            if (text != null && text.startsWith("@")) {
                return BodyPublishers.ofByteArray(withoutLineEnds(text));
            }
            if (binary == null || !binary.startsWith("@")) {
                return BodyPublishers.ofString(
                        Objects.requireNonNull(text != null ? text : binary != null ? binary : raw));
            }
            Path file = Path.of(binary.substring(1));
            if (!binary.equals("@-") && Files.isRegularFile(file)) {
                return BodyPublishers.ofFile(file);
            }
            InputStream pipe = open(binary);
            return BodyPublishers.ofInputStream(() -> pipe);
        }
    }

    HttpRequest to(URI url) throws IOException {
        WebOrigin.of(url);
        HttpRequest.Builder request = HttpRequest.newBuilder(url);
        boolean namesType = false;
        for (String header : headers) {
            String[] parts = header.split(":", 2);
            if (parts.length < 2) {
                throw new IllegalArgumentException("--header takes 'NAME: VALUE'");
            }
            namesType |= parts[0].strip().equalsIgnoreCase(CONTENT_TYPE);
            if (!parts[1].isBlank()) {
                request.header(parts[0].strip(), parts[1].strip());
            }
        }
        if (data.isEmpty()) {
            return (method == null ? request : request.method(method, BodyPublishers.noBody())).build();
        }
        if (!namesType) {
            request.header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        }
        return request.method(Objects.requireNonNullElse(method, "POST"), body())
                .build();
    }

    private BodyPublisher body() throws IOException {
        List<BodyPublisher> parts = new ArrayList<>();
        for (Data part : data) {
            if (!parts.isEmpty()) {
                parts.add(BodyPublishers.ofString("&"));
            }
            parts.add(part.publisher());
        }
        return BodyPublishers.concat(parts.toArray(BodyPublisher[]::new));
    }

    private static byte[] withoutLineEnds(String source) throws IOException {
        try (InputStream in = open(source)) {
            byte[] bytes = in.readNBytes(MAX_TEXT_BYTES + 1);
            if (bytes.length > MAX_TEXT_BYTES) {
                throw new IOException(source + " is larger than 64 MiB; send it with --data-binary");
            }
            ByteArrayOutputStream kept = new ByteArrayOutputStream(bytes.length);
            for (byte b : bytes) {
                if (b != '\r' && b != '\n') {
                    kept.write(b);
                }
            }
            return kept.toByteArray();
        }
    }

    private static InputStream open(String source) throws IOException {
        return source.equals("@-") ? System.in : WholeFiles.open(Path.of(source.substring(1)));
    }
}
