package dev.sporf.attest.internal.verify;

import static dev.sporf.attest.internal.verify.Reason.BAD_SIGNATURE;
import static dev.sporf.attest.internal.verify.Reason.PROOF_UNAVAILABLE;
import static dev.sporf.attest.internal.verify.Reason.UNAPPROVED_SOFTWARE;
import static dev.sporf.attest.internal.verify.Reason.UNKNOWN_SERVER;

import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.policy.Approval;
import dev.sporf.attest.internal.policy.Finding;
import dev.sporf.attest.internal.policy.NodeCertificate;
import dev.sporf.attest.internal.policy.ServerEntry;
import dev.sporf.attest.internal.tpm.Quote;
import dev.sporf.attest.internal.verify.NodeFiles.LogName;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Role;
import dev.sporf.attest.internal.wire.Run;
import java.security.PublicKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One appraisal of one epoch, not counting its time epoch. All policy entries are tried at the hints before any is
 * searched, so an entry for another release or boot state costs a good epoch neither a search nor a fetch.
 */
final class Appraisal {
    /** The epoch is good until a certificate behind it expires. */
    record Good(boolean software, Instant until) {}

    private record Candidate(Approval approval, byte[] pcrDigest, Instant until) {}

    private enum Stage {
        HINTS,
        TO_END,
        AFRESH
    }

    private final Epoch epoch;
    private final Run run;
    private final NodeCache cache;
    private final NodeFiles source;
    private final Instant now;
    private final long since = CachedLog.moment();
    /** The most telling of the entries' failures. */
    private Rejection failure;

    Appraisal(Epoch epoch, NodeCache cache, NodeFiles source, Instant now) {
        this.epoch = epoch;
        this.run = epoch.statement().run();
        this.cache = cache;
        this.source = source;
        this.now = now;
        this.failure = UNKNOWN_SERVER.because("the policy does not list the key of "
                + epoch.statement().role().label() + " node " + run.node());
    }

    Good under(List<Approval> entries) throws Rejection {
        List<Candidate> candidates = new ArrayList<>();
        for (Approval approval : entries) {
            try {
                checkQuote(approval).ifPresent(candidates::add);
            } catch (Rejection e) {
                note(e);
            }
        }
        for (Stage stage : Stage.values()) {
            boolean explained = false;
            for (Candidate candidate : List.copyOf(candidates)) {
                try {
                    ServerEntry entry = candidate.approval().entry();
                    StateSearch search =
                            new StateSearch(candidate.approval(), epoch, candidate.pcrDigest(), logs(entry, stage));
                    if (search.find(stage != Stage.HINTS)) {
                        explained = true;
                        approve(search.judge());
                        return new Good(entry.software(), candidate.until());
                    }
                } catch (Rejection e) {
                    note(e);
                    candidates.removeIf(other -> other.approval() == candidate.approval());
                }
            }
            // Prefixes that give the digest are the real ones: no others could help another entry.
            if (explained || candidates.isEmpty()) {
                throw failure;
            }
        }
        note(UNAPPROVED_SOFTWARE.because(
                "no approved boot state, with the logs, gives the PCR values that node " + run.node() + " quoted"));
        throw failure;
    }

    /** Steps 1 to 4. Empty if the entry has nothing to say about this node. */
    private Optional<Candidate> checkQuote(Approval approval) throws Rejection {
        ServerEntry entry = approval.entry();
        PublicKey key = entry.keys().get(run.node());
        Instant until = Instant.MAX;
        if (key == null) {
            if (entry.enrolmentKeys().isEmpty()) {
                return Optional.empty();
            }
            NodeCertificate certificate = cache.certificate(run.node(), entry, source, now);
            key = certificate.key();
            until = certificate.expires();
        }
        UNKNOWN_SERVER.unless(
                entry.role() == Role.TIME || epoch.timeEpoch() != null || entry.ownClock(),
                "the server attests its own clock, and the policy does not set ownClock");

        Quote quote = Rejection.parsing(() -> Quote.parse(epoch.attest(), epoch.signature()));
        BAD_SIGNATURE.unless(quote.isSignedBy(key), "the quote is not signed by the node's attestation key");
        BAD_SIGNATURE.unless(
                Arrays.equals(quote.extraData(), epoch.id().bytes()), "the quote is over another statement");
        if (!quote.pcrs().equals(entry.selection())) {
            throw UNAPPROVED_SOFTWARE.because(
                    "the quote covers PCRs " + quote.pcrs() + ", and the policy needs " + entry.selection());
        }
        return Optional.of(new Candidate(approval, quote.pcrDigest(), until));
    }

    private Map<LogKind, Replay> logs(ServerEntry entry, Stage stage) throws Rejection {
        Map<LogKind, Replay> logs = new EnumMap<>(LogKind.class);
        for (LogKind kind : entry.logs().keySet()) {
            CachedLog log = cache.log(new LogName(run.node(), run.boot(), kind));
            logs.put(
                    kind,
                    switch (stage) {
                        case HINTS -> log.atLeast(StateSearch.hint(epoch, kind), source, since);
                        case TO_END -> log.toEnd(source, since);
                        case AFRESH -> log.afresh(source, since);
                    });
            cache.trim();
        }
        return logs;
    }

    private static void approve(Optional<Finding> finding) throws Rejection {
        if (finding.isPresent()) {
            throw new Rejection(
                    UNAPPROVED_SOFTWARE, finding.get().toString(), finding.get().path(), false);
        }
    }

    private void note(Rejection rejection) {
        if (rank(rejection) >= rank(failure)) {
            failure = rejection;
        }
    }

    /** An entry that could not be tried might have passed, so that comes first; then one that names a file. */
    private static int rank(Rejection rejection) {
        if (rejection.reason() == PROOF_UNAVAILABLE) {
            return 3;
        }
        return rejection.path().isPresent() ? 2 : rejection.reason() == UNKNOWN_SERVER ? 0 : 1;
    }
}
