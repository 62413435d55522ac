package dev.sporf.attest.internal.verify;

import static dev.sporf.attest.internal.verify.Reason.STALE;

import dev.sporf.attest.internal.policy.Approval;
import dev.sporf.attest.internal.policy.Origin;
import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.attest.internal.tpm.Quote;
import dev.sporf.attest.internal.verify.ProofHeaders.KeyProof;
import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.Answer.Inclusion;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.wire.SignatureBase.Parameters;
import java.net.URI;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Takes a live response through the steps of docs/formats/responses.md, whose numbers the comments use. Thread-safe. */
public final class VerifierCore {
    private static final int NONCE_BYTES = 16;
    private static final int MAX_HAVE = 4;
    private static final int MAX_ORIGINS = 256;

    /** A response that has passed step 12. {@code signed} is empty unless it has the signed form. */
    public record Checked(Optional<Vouched> signed, CompletableFuture<Attested> attested) {}

    /** A response that has passed step 16, and what its evidence file needs. */
    public record Attested(Vouched vouched, EvidenceFile.Exporter evidence) {}

    @FunctionalInterface
    private interface Steps<T> {
        T under(Appraiser appraiser) throws Rejection;
    }

    /** A response that has passed step 5 under one policy. */
    private record Scope(Appraiser appraiser, List<Approval> entries, ProofHeaders headers, Endpoint endpoint) {}

    private final PolicySource policies;
    private final Network network;
    private final CorrectedClock clock;
    private final NodeCache nodes = new NodeCache();
    private final FollowUps followUps = new FollowUps();
    /** For each origin, the latest good epoch of the nodes last heard from. */
    private final Recent<Origin, Recent<Id, Epoch>> held = new Recent<>(MAX_ORIGINS);

    private volatile @Nullable Appraiser latest;

    public VerifierCore(PolicySource policies, Network network, Clock clock) {
        this.policies = policies;
        this.network = network;
        this.clock = new CorrectedClock(clock);
    }

    /** A request with a new nonce. A repeated one names no epochs. */
    public Request begin(String method, URI url, boolean isRepeat) {
        List<Epoch> have = isRepeat ? List.of() : heldFor(Origin.of(url)).values();
        return Request.of(method, url, Bytes.base64url(Bytes.random(NONCE_BYTES)), have);
    }

    /** Steps 1 and 2, so that a client need not send a request whose answer could never pass. */
    public void admit(Request request) throws Rejection {
        underPolicy(appraiser -> {
            appraiser.admit(request.origin(), clock.now());
            return appraiser;
        });
    }

    /** Call this as the headers arrive: age is judged by that moment, however long the body takes. */
    public Response receive(Request request, int status, Map<String, List<String>> headers) {
        return Response.of(request, status, headers, clock.uncorrected());
    }

    /**
     * Steps 1 to 5, so that a client need not read a body that could never pass. A response with a digest is complete
     * at the server, whose proof would expire during a long download, so that proof is asked for now, and returned.
     * With a {@code batch}, any response's ticket joins that instead.
     */
    public @Nullable CompletableFuture<Answer> screen(Response response, @Nullable HeldTickets batch) throws Rejection {
        Scope scope = underPolicy(appraiser -> scope(appraiser, response));
        if (batch != null) {
            return batch.add(scope.endpoint(), scope.headers().ticket(), followUps);
        }
        return scope.headers().digest() == null ? null : ask(scope);
    }

    /**
     * Steps 1 to 12, which may wait for logs, and the start of the rest. The future fails with a {@link Rejection}.
     * {@code asked} is what {@link #screen} returned, if it was called.
     */
    public Checked check(Response response, byte[] bodySha256, @Nullable CompletableFuture<Answer> asked)
            throws Rejection {
        return underPolicy(appraiser -> {
            Scope scope = scope(appraiser, response);
            Claim claim = Claim.of(response, scope.headers(), bodySha256);
            requireFresh(scope, claim, null);
            claim.checkRequest();
            // No proof covers the request's fields, so anyone on the path can add a Range.
            Reason.WRONG_REQUEST.unless(
                    response.status() != HttpCall.PARTIAL_CONTENT
                            || response.request().hasRange(),
                    "the response is a slice (206), and the request asked for no range");
            Optional<Vouched> signed = checkSigned(scope, claim);
            CompletableFuture<Answer> followUp = asked == null ? ask(scope) : asked;
            CompletableFuture<Attested> attested = followUp.thenApply(answer -> {
                try {
                    return checkAttested(claim, signed, answer);
                } catch (Rejection e) {
                    throw new CompletionException(e);
                }
            });
            return new Checked(signed, attested);
        });
    }

    /** How many appraisals the present policy has needed. */
    synchronized int appraisals() {
        return latest == null ? 0 : latest.appraisals();
    }

    /** How many times an entry of the logs now held has been extended or judged. */
    int logWork() {
        return nodes.work();
    }

    private CompletableFuture<Answer> ask(Scope scope) {
        return followUps.ask(scope.endpoint(), scope.headers().ticket());
    }

    private Scope scope(Appraiser appraiser, Response response) throws Rejection {
        Origin origin = response.request().origin();
        appraiser.admit(origin, Instant.ofEpochMilli(clock.corrected(response.arrival())));
        ProofHeaders headers = ProofHeaders.of(response);
        List<Approval> entries = appraiser.webEntries(origin, headers.proofFolder());
        return new Scope(
                appraiser,
                entries,
                headers,
                new Endpoint(network, origin, entries.get(0).entry().endpoint()));
    }

    /** Steps 10 to 12. */
    private Optional<Vouched> checkSigned(Scope scope, Claim claim) throws Rejection {
        KeyProof proof = scope.headers().key();
        if (proof == null) {
            return Optional.empty();
        }
        Epoch epoch = proof.epoch();
        if (epoch == null) {
            epoch = claim.response().request().have().stream()
                    .filter(named -> named.id().equals(proof.have()))
                    .findFirst()
                    .orElseThrow(() -> STALE.because("the response relies on an epoch that this client does not hold"));
        }
        claim.checkKey(epoch, proof);
        return Optional.of(vouch(scope, claim, epoch));
    }

    /** Steps 13 to 16, under the policy that is in force by now. */
    private Attested checkAttested(Claim claim, Optional<Vouched> signed, Answer answer) throws Rejection {
        Inclusion proof = claim.checkFollowUp(answer);
        if (signed.isPresent()) {
            Reason.BAD_SIGNATURE.unless(
                    quote(signed.get().epoch()).sharesStartUpWith(quote(proof.epoch())),
                    "the TPM was reset between the response and its proof");
        }
        return underPolicy(appraiser -> {
            Scope scope = scope(appraiser, claim.response());
            boolean software = vouch(scope, claim, proof.epoch()).software()
                    || signed.map(Vouched::software).orElse(false);
            return new Attested(
                    new Vouched(proof.epoch(), software),
                    body -> EvidenceFile.export(appraiser.policy(), claim.response(), body, proof, scope.endpoint()));
        });
    }

    private Vouched vouch(Scope scope, Claim claim, Epoch epoch) throws Rejection {
        requireFresh(scope, claim, epoch);
        boolean software = scope.appraiser().appraiseWeb(epoch, scope.entries(), scope.endpoint(), clock.now());
        Recent<Id, Epoch> known = heldFor(scope.endpoint().origin());
        Id node = epoch.statement().run().node();
        Epoch other = known.get(node);
        if (other == null || other.statement().time() <= epoch.statement().time()) {
            known.put(node, epoch);
        }
        return new Vouched(epoch, software || clock.restsOnSoftware());
    }

    /** A correction may make a time stale that passed before, so {@code created} is judged with every epoch. */
    private void requireFresh(Scope scope, Claim claim, @Nullable Epoch epoch) throws Rejection {
        PolicyFile policy = scope.appraiser().policy();
        if (staleness(policy, claim, epoch).isEmpty()) {
            return;
        }
        clock.correct(scope.endpoint(), scope.appraiser());
        scope.appraiser()
                .admit(
                        scope.endpoint().origin(),
                        Instant.ofEpochMilli(clock.corrected(claim.response().arrival())));
        Optional<String> fault = staleness(policy, claim, epoch);
        if (fault.isPresent()) {
            throw STALE.because(fault.get());
        }
    }

    private Optional<String> staleness(PolicyFile policy, Claim claim, @Nullable Epoch epoch) {
        long now = clock.corrected(claim.response().arrival());
        long skew = policy.skewSeconds() * 1000L;
        long oldest = now - policy.maxAgeSeconds() * 1000L - skew;
        Parameters parameters = claim.parameters();
        if (parameters != null && parameters.created() * 1000 < oldest) {
            return Optional.of("the response was made " + (now / 1000 - parameters.created()) + " s ago");
        }
        if (epoch == null) {
            return Optional.empty();
        }
        long time = epoch.statement().time();
        if (time < oldest) {
            return Optional.of("the attested time is " + (now - time) / 1000 + " s old");
        }
        long lead = time - clock.now().toEpochMilli();
        return lead > skew
                ? Optional.of("the attested time is " + lead / 1000 + " s ahead of this clock")
                : Optional.empty();
    }

    /**
     * A correction that no longer holds can make a policy or a certificate seem expired. Nothing would then get as far
     * as "stale", so the clock is corrected again from here.
     */
    private <T> T underPolicy(Steps<T> steps) throws Rejection {
        long offset = clock.offset();
        try {
            return underNewestPolicy(steps);
        } catch (Rejection e) {
            Appraiser appraiser = latest;
            if (appraiser == null || (e.reason() != Reason.BAD_POLICY && e.reason() != Reason.UNKNOWN_SERVER)) {
                throw e;
            }
            clock.reconsider(appraiser);
            if (clock.offset() >= offset) {
                throw e;
            }
            return underNewestPolicy(steps);
        }
    }

    /** A server that the policy refuses may have had a release, so a newer policy gets a chance. */
    private <T> T underNewestPolicy(Steps<T> steps) throws Rejection {
        Appraiser first = appraiserOf(policies.current(clock.now(), false));
        try {
            return steps.under(first);
        } catch (Rejection e) {
            if (e.reason() != Reason.UNAPPROVED_SOFTWARE && e.reason() != Reason.UNKNOWN_SERVER) {
                throw e;
            }
            Appraiser second = appraiserOf(policies.current(clock.now(), true));
            if (second == first) {
                throw e;
            }
            return steps.under(second);
        }
    }

    @SuppressWarnings("ReferenceEquality") // See PolicySource; equals would compare every file.
    private synchronized Appraiser appraiserOf(PolicyFile policy) {
        if (latest == null || latest.policy() != policy) {
            latest = new Appraiser(policy, nodes);
        }
        return latest;
    }

    private Recent<Id, Epoch> heldFor(Origin origin) {
        return held.get(origin, () -> new Recent<>(MAX_HAVE));
    }

    private static Quote quote(Epoch epoch) throws Rejection {
        return Rejection.parsing(() -> Quote.parse(epoch.attest(), epoch.signature()));
    }
}
