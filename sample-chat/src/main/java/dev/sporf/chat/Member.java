package dev.sporf.chat;

import dev.sporf.VerifyingKey;
import java.net.URI;
import java.util.Map;

/** A server of the federation. Its users are {@code USER@name}, and its key speaks only for them. Immutable. */
public record Member(String name, URI url, VerifyingKey key) {
    boolean speaksFor(VerifyingKey signer, String sender) {
        return signer.equals(key) && sender.endsWith("@" + name);
    }

    Map<String, Object> toJson() {
        return Map.of("name", name, "url", url, "key", key.toDer());
    }
}
