package dev.sporf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.SigningKey;
import dev.sporf.VerifyingKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** A PEM key. Of a private key it shows only the public half. */
final class KeyInspector implements Inspector {
    /** At the start of a line, which a key quoted in JSON is not. */
    private static final Pattern BEGIN = Pattern.compile("(?m)^[\uFEFF \t]*-----BEGIN [A-Z ]{0,20}KEY-----");

    @Override
    public boolean recognizes(byte[] content) {
        return BEGIN.matcher(new String(content, UTF_8)).find();
    }

    @Override
    public void describe(Path file, byte[] content, ObjectNode json) throws IOException {
        String text = new String(content, UTF_8);
        boolean secret = text.contains("PRIVATE KEY-----");
        VerifyingKey key = secret ? SigningKey.fromPem(file).verifyingKey() : VerifyingKey.parsePem(text);
        json.put("type", secret ? "private-key" : "public-key")
                .put("algorithm", key.algorithm().toString())
                .put("keyId", key.id().toString())
                .put("publicKey", key.toPem());
    }
}
