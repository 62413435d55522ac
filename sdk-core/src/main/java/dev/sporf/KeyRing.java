package dev.sporf;

import static java.util.stream.Collectors.toMap;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The keys that a verifier trusts. It is asked at every verdict, so a change takes effect at once,
 * even for messages that are already queued. Implementations must be thread-safe, and should be quick.
 */
@FunctionalInterface
public interface KeyRing {
    /** Returns a ring of exactly these keys. */
    static KeyRing of(VerifyingKey... keys) {
        return of(List.of(keys));
    }

    /** Returns a ring of the keys that the collection holds now. */
    static KeyRing of(Collection<VerifyingKey> keys) {
        Map<KeyId, VerifyingKey> byId = keys.stream().distinct().collect(toMap(VerifyingKey::id, key -> key));
        return id -> Optional.ofNullable(byId.get(id));
    }

    /** Returns the key with this id, if it is trusted now. The id comes from unverified input. */
    Optional<VerifyingKey> find(KeyId id);

    /** Returns whether a key that {@link #find} refused is known and revoked. It decides only the reason given. */
    default boolean isRevoked(KeyId id) {
        return false;
    }
}
