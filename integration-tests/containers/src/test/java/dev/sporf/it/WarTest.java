package dev.sporf.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Policy;
import dev.sporf.attest.SporfClient;
import dev.sporf.it.Case.Proof;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A WAR that brings the filter in its own WEB-INF/lib, so that the application's class loader loads it. */
class WarTest {
    private static final Pattern LIBRARY = Pattern.compile(
            "sporf-(core|attest|browser|servlet)-[0-9].*|(bcprov|protobuf|jackson|curve25519|structured-fields|TSS).*");
    private static final List<String> MODULES =
            List.of("sdk-core", "sdk-attest", "sdk-prover", "sdk-browser", "sdk-servlet");
    private static final String LOADER = "sporf.test.loader";

    @TempDir
    Path scratch;

    @Test
    void provesItsPagesAndLeavesNothingBehind() throws Exception {
        Container container = Container.deploy(buildWar(), "/shop", scratch);
        try {
            Path policy = scratch.resolve("state/policy.json");
            assertThat(policy).content().contains("WEB-INF/lib/bcprov", "WEB-INF/web.xml", "index.jsp");
            Client client = new Client(policy);
            URI root = URI.create("http://127.0.0.1:" + container.port() + "/shop/");

            for (String page : List.of("", "index.jsp?forward", "absent")) {
                Client.Fetched response = client.get(root.resolve(page));
                assertThat(response.text())
                        .as(page)
                        .containsOnlyOnce("<h1>Grüße, 42</h1>")
                        .contains("The end");
                assertThat(response.status()).isEqualTo(page.equals("absent") ? 404 : 200);
                response.assertProved(Proof.SIGNED);
            }
            assertThat(Client.plain("GET", root.resolve(".well-known/sporf/js/sporf.js"))
                            .statusCode())
                    .isEqualTo(200);
            assertCoversAForm(policy, root.resolve("index.jsp"));
            assertThat(Leaks.sporfThreads()).isNotEmpty();

            // The container's threads live on, so anything left in one of their ThreadLocals would keep the loader.
            WeakReference<?> loader = (WeakReference<?>) System.getProperties().remove(LOADER);
            container.undeploy();
            Eventually.holds("no thread is left", () -> Leaks.sporfThreads().isEmpty());
            Eventually.holds("the class loader is collected", () -> {
                System.gc();
                return loader.get() == null;
            });
        } finally {
            System.getProperties().remove(LOADER);
            container.stop();
        }
    }

    /** The page asks for a parameter, so the container parses the form. Jetty hides its classes from a WAR. */
    private static void assertCoversAForm(Path policy, URI page) throws Exception {
        SporfClient client =
                SporfClient.builder(Policy.read(policy)).httpClient(Client.HTTP).build();
        HttpRequest.Builder form = HttpRequest.newBuilder(page)
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString("to=" + UploadCases.MARK));
        assertThat(client.send(form.build()).verdict().uncovered()).isEmpty();
        try (TamperingRelay relay = new TamperingRelay(page.getPort())) {
            Rejections.assertRejected(
                    Cause.WRONG_REQUEST,
                    () -> client.send(form.uri(relay.to(page)).build()));
        }
    }

    private Path buildWar() throws Exception {
        Path source = Path.of(WarTest.class.getResource("/war").toURI());
        Path root = scratch.resolve("war");
        Path lib = Files.createDirectories(root.resolve("WEB-INF/lib"));
        for (String name : List.of("index.jsp", "WEB-INF/web.xml", "WEB-INF/footer.html")) {
            String text = Files.readString(source.resolve(name));
            Files.writeString(
                    root.resolve(name),
                    text.replace("@STATE@", scratch.resolve("state").toString()));
        }
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            addIfNeeded(Path.of(entry), lib);
        }
        return jar(root, scratch.resolve("shop.war"));
    }

    /** Before the package phase, Sporf's own modules are folders. */
    private static void addIfNeeded(Path entry, Path lib) throws IOException {
        if (LIBRARY.matcher(String.valueOf(entry.getFileName())).matches()) {
            Files.copy(entry, lib.resolve(entry.getFileName()));
        }
        for (String module : MODULES) {
            if (entry.endsWith(Path.of(module, "target", "classes"))) {
                jar(entry, lib.resolve(module + ".jar"));
            }
        }
    }

    private static Path jar(Path folder, Path archive) {
        int status = ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, "-c0Mf", archive.toString(), "-C", folder.toString(), ".");
        assertThat(status).isZero();
        return archive;
    }
}
