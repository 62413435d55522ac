package dev.sporf.attest;

import dev.sporf.VerifyingKey;
import dev.sporf.attest.internal.live.PolicyFetcher.Pin;
import dev.sporf.attest.internal.policy.SignedDocument;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Says where a verifier fetches its signed policy, and what it has pinned. The verifier fetches it at first use, every
 * five minutes after that, and when a server is unknown or unapproved (at most every five seconds). If a refresh fails,
 * the policy in hand serves until it expires. Immutable.
 */
public final class FetchedPolicy {
    private final Pin pin;

    private FetchedPolicy(Pin pin) {
        this.pin = pin;
    }

    /**
     * Pins a release key, which must be Ed25519, and a name.
     *
     * @param url such as {@code https://shop.example/.well-known/sporf/policy}; it is trusted for nothing
     * @param serialFolder where the highest serial is kept, so that a restart allows no rollback; it is created when
     *     needed, and policies and processes may share it
     */
    public static FetchedPolicy of(URI url, VerifyingKey releaseKey, String name, Path serialFolder) {
        ResponseVerifier.requireWebUrl(url);
        SignedDocument.POLICY.requireEd25519(releaseKey);
        return new FetchedPolicy(new Pin(url, releaseKey, name, serialFolder, false, Duration.ofMinutes(5)));
    }

    /** A copy that consents to software attesters, which prove nothing about a machine. */
    public FetchedPolicy allowingSoftware() {
        return new FetchedPolicy(
                new Pin(pin.url(), pin.releaseKey(), pin.name(), pin.serialFolder(), true, pin.refresh()));
    }

    /** A copy with another interval than five minutes. It bounds how long a withdrawn release is still accepted. */
    public FetchedPolicy refreshedEvery(Duration interval) {
        ResponseVerifier.requirePositive(interval, "the refresh interval");
        return new FetchedPolicy(
                new Pin(pin.url(), pin.releaseKey(), pin.name(), pin.serialFolder(), pin.allowSoftware(), interval));
    }

    Pin pin() {
        return pin;
    }
}
