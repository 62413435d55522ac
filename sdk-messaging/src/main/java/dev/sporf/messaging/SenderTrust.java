package dev.sporf.messaging;

import dev.sporf.KeyId;
import dev.sporf.VerifyingKey;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Says which senders a key speaks for. Without it, any key in the ring could write in anyone's name.
 * With a {@link dev.sporf.KeyRingFile}, it is {@code ring::speaksFor}.
 *
 * <p>It is asked at every verdict, and only about a key that did sign the envelope. If it throws, the
 * envelope is rejected. Implementations must be thread-safe, and should be quick.
 */
@FunctionalInterface
public interface SenderTrust {
    /** Trusts each key for exactly the senders that the map lists for it now. */
    static SenderTrust of(Map<VerifyingKey, Set<String>> senders) {
        Map<KeyId, Set<String>> byId = senders.entrySet().stream()
                .collect(Collectors.toMap(entry -> entry.getKey().id(), entry -> Set.copyOf(entry.getValue())));
        return (key, sender) -> byId.getOrDefault(key.id(), Set.of()).contains(sender);
    }

    /** Returns whether {@code key} may sign envelopes in the name of {@code sender}. */
    boolean speaksFor(VerifyingKey key, String sender);
}
