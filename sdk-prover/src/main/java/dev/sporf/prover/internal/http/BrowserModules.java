package dev.sporf.prover.internal.http;

import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.prover.internal.node.EndpointReply;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The JavaScript verifier's modules, from the sporf-browser jar if the application has it. Thread-safe. */
final class BrowserModules {
    private static final String FOLDER = "dev/sporf/browser/";
    private static final Pattern NAME = Pattern.compile("(?:[a-z0-9-]{1,40}/){0,3}[a-z0-9-]{1,40}\\.js");
    private static final String ETAG = "ETag";

    /** Only modules that exist are kept. */
    private final Map<String, EndpointReply> loaded = new ConcurrentHashMap<>();

    EndpointReply answer(String method, String name, @Nullable String ifNoneMatch) throws IOException {
        // The server drops the body of an answer to HEAD.
        if (!method.equals("GET") && !method.equals("HEAD")) {
            return EndpointReply.error(405, "only GET is allowed").with("Allow", "GET, HEAD");
        }
        EndpointReply module = loaded.get(name);
        if (module == null && NAME.matcher(name).matches()) {
            module = load(name);
        }
        if (module == null) {
            return EndpointReply.error(404, "no such module");
        }
        boolean unchanged =
                ifNoneMatch != null && ifNoneMatch.contains(module.headers().getOrDefault(ETAG, "\"\""));
        return unchanged ? new EndpointReply(304, module.headers(), new byte[0]) : module;
    }

    private @Nullable EndpointReply load(String name) throws IOException {
        try (InputStream resource = BrowserModules.class.getClassLoader().getResourceAsStream(FOLDER + name)) {
            if (resource == null) {
                return null;
            }
            byte[] source = resource.readAllBytes();
            EndpointReply module = EndpointReply.of(200, "text/javascript;charset=utf-8", source)
                    .with("Cache-Control", "no-cache")
                    .with(ETAG, '"' + Bytes.base64url(Bytes.sha256(source)) + '"');
            loaded.put(name, module);
            return module;
        }
    }
}
