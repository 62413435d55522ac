package dev.sporf.share.internal.origin;

import dev.sporf.KeyId;
import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.VerifyingKey;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The checked settings of an origin. {@code Origin.Builder} says what each means. */
public record OriginSettings(
        SigningKey key,
        SharedFolder folder,
        @Nullable Path state,
        Function<String, String> modes,
        KeyRing clients,
        KeyRing mirrors,
        BiPredicate<VerifyingKey, String> allowed,
        int blockBytes,
        int window,
        Duration ticketLife,
        @Nullable String publicPath) {
    /** The ring's key with this id, if it may have the object of this name. */
    Optional<VerifyingKey> find(KeyRing ring, KeyId id, String name) {
        return ring.find(id).filter(found -> found.id().equals(id) && allowed.test(found, name));
    }
}
