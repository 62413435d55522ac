package dev.sporf.prover.internal.server;

import dev.sporf.attest.internal.tpm.Quote;
import dev.sporf.prover.internal.node.EndpointReply;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The latest epoch, and those that a client may still name in {@code Sporf-Have}. Thread-safe. */
final class RecentEpochs {
    private static final long USEFUL = Duration.ofSeconds(10).toNanos();
    private static final int MAX_NAMED = 4;

    private final LongSupplier nanos;
    private final Map<String, QuotedEpoch> byId = new ConcurrentHashMap<>();
    private volatile @Nullable QuotedEpoch latest;
    private @Nullable EndpointReply jwks;
    private @Nullable QuotedEpoch jwksEpoch;

    RecentEpochs(LongSupplier nanos) {
        this.nanos = nanos;
    }

    void add(QuotedEpoch quoted) {
        // A client would reject a response whose two proofs lie on both sides of a reset of the TPM.
        QuotedEpoch before = latest;
        boolean wasReset = before != null && !quote(before).sharesStartUpWith(quote(quoted));
        byId.values().removeIf(old -> wasReset || !isUseful(old));
        byId.put(quoted.epoch().id().toString(), quoted);
        latest = quoted;
    }

    @Nullable
    QuotedEpoch latest() {
        return latest;
    }

    /** The first epoch that the header names and that is this node's and recent enough. */
    @Nullable
    QuotedEpoch held(@Nullable String have) {
        if (have == null) {
            return null;
        }
        for (String id : have.split(",", MAX_NAMED)) {
            QuotedEpoch quoted = byId.get(id.strip());
            if (quoted != null && isUseful(quoted)) {
                return quoted;
            }
        }
        return null;
    }

    /** Every key that a recent response may have been signed with. One-time keys are many, so an epoch builds it once. */
    synchronized EndpointReply jwks() {
        QuotedEpoch current = latest;
        if (jwks == null || !Objects.equals(jwksEpoch, current)) {
            List<Map<String, String>> keys = byId.values().stream()
                    .flatMap(quoted -> quoted.keys().keyIds().stream())
                    .distinct()
                    .map(id -> Map.of("kty", "OKP", "crv", "Ed25519", "use", "sig", "kid", id, "x", id))
                    .toList();
            jwks = EndpointReply.json(200, Map.of("keys", keys));
            jwksEpoch = current;
        }
        return jwks;
    }

    private static Quote quote(QuotedEpoch quoted) {
        return Quote.parse(quoted.epoch().attest(), quoted.epoch().signature());
    }

    private boolean isUseful(QuotedEpoch quoted) {
        return nanos.getAsLong() - quoted.made() < USEFUL;
    }
}
