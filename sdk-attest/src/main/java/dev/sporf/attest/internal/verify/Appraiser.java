package dev.sporf.attest.internal.verify;

import dev.sporf.attest.internal.policy.Approval;
import dev.sporf.attest.internal.policy.Origin;
import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.attest.internal.policy.ServerEntry;
import dev.sporf.attest.internal.verify.Appraisal.Good;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.wire.Role;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** One policy, and the epochs appraised under it. A new policy gets a new appraiser. Thread-safe. */
final class Appraiser {
    private static final int MAX_EPOCHS = 4096;

    /** The hash is of the whole epoch, since an id does not cover the quote. The entries compare by identity. */
    private record Question(Id epochHash, List<Approval> entries) {}

    private final PolicyFile policy;
    private final NodeCache cache;
    private final List<Approval> entries;
    private final Recent<Question, CompletableFuture<Good>> answers = new Recent<>(MAX_EPOCHS);
    private final AtomicInteger appraisals = new AtomicInteger();

    Appraiser(PolicyFile policy, NodeCache cache) {
        this.policy = policy;
        this.cache = cache;
        this.entries = policy.servers().stream().map(Approval::new).toList();
    }

    PolicyFile policy() {
        return policy;
    }

    int appraisals() {
        return appraisals.get();
    }

    /** Steps 1 and 2. */
    void admit(Origin origin, Instant now) throws Rejection {
        if (policy.isExpiredAt(now)) {
            throw Reason.BAD_POLICY.because("the policy expired at " + policy.expires());
        }
        if (select(entry -> entry.serves(origin)).isEmpty()) {
            throw Reason.UNKNOWN_SERVER.because("the policy does not list " + origin);
        }
    }

    /** Step 5: the web entries that count for a response. */
    List<Approval> webEntries(Origin origin, String proofFolder) throws Rejection {
        List<Approval> web = select(entry -> entry.serves(origin) && proofFolder.equals(entry.endpoint() + "proof/"));
        if (web.isEmpty()) {
            throw Reason.UNKNOWN_SERVER.because("X-Attest-URL is under " + proofFolder + ", not the policy's endpoint");
        }
        return web;
    }

    /** Requires a good web epoch, and returns whether a software attester stands behind it or behind its time. */
    boolean appraiseWeb(Epoch epoch, List<Approval> web, NodeFiles source, Instant now) throws Rejection {
        boolean software = appraise(epoch, web, source, now).software();
        Epoch time = epoch.timeEpoch();
        boolean softwareTime = time != null && appraiseTime(time, source, now);
        return software || softwareTime;
    }

    boolean appraiseTime(Epoch epoch, NodeFiles source, Instant now) throws Rejection {
        return appraise(epoch, select(entry -> entry.role() == Role.TIME), source, now)
                .software();
    }

    private Good appraise(Epoch epoch, List<Approval> candidates, NodeFiles source, Instant now) throws Rejection {
        Question question = new Question(Id.of(Bytes.sha256(epoch.toBytes())), candidates);
        CompletableFuture<Good> mine = new CompletableFuture<>();
        CompletableFuture<Good> shared = answers.get(question, () -> mine);
        if (shared == mine) {
            // Not on the caller's thread: its interruption must not fail the others who wait.
            Workers.POOL.execute(() -> answer(question, new Appraisal(epoch, cache, source, now), mine));
        }
        Good good = Rejection.await(shared);
        if (now.isAfter(good.until())) {
            answers.remove(question, shared);
            return appraise(epoch, candidates, source, now);
        }
        return good;
    }

    private void answer(Question question, Appraisal appraisal, CompletableFuture<Good> answer) {
        appraisals.incrementAndGet();
        try {
            answer.complete(appraisal.under(question.entries()));
        } catch (Rejection | RuntimeException | Error e) {
            // Other failures may rest on something that could be fetched again.
            boolean isFinal = e instanceof Rejection rejection
                    && (rejection.reason() == Reason.UNAPPROVED_SOFTWARE || rejection.reason() == Reason.BAD_SIGNATURE);
            if (!isFinal) {
                answers.remove(question, answer);
            }
            answer.completeExceptionally(e);
        }
    }

    private List<Approval> select(Predicate<ServerEntry> wanted) {
        return entries.stream()
                .filter(approval -> wanted.test(approval.entry()))
                .toList();
    }
}
