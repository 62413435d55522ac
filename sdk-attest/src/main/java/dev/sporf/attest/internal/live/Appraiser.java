package dev.sporf.attest.internal.live;

import static dev.sporf.attest.Cause.BAD_SIGNATURE;
import static dev.sporf.attest.Cause.UNAPPROVED_SOFTWARE;

import dev.sporf.attest.internal.check.AppraisalSteps;
import dev.sporf.attest.internal.check.Appraisals;
import dev.sporf.attest.internal.check.GoodEpoch;
import dev.sporf.attest.internal.check.Missing;
import dev.sporf.attest.internal.check.PolicyInForce;
import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.policy.ApprovedSoftware;
import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Id;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Fetches what is {@link Missing} for appraisals under one policy, and remembers their results. Those who need the
 * same appraisal share one. A new policy gets a new appraiser. Thread-safe.
 */
final class Appraiser {
    private static final int MAX_EPOCHS = 4096;
    private static final int MAX_FAILED_RUNS = 1024;

    /** A check that needs epochs appraised. */
    @FunctionalInterface
    interface Check<T> {
        T with(Appraisals appraisals) throws Rejection, Missing;
    }

    /** The hash is of the whole epoch, since an id does not cover the quote. The entries compare by identity. */
    private record Question(Id epochHash, List<ApprovedSoftware> entries) {
        Question(Epoch epoch, List<ApprovedSoftware> entries) {
            this(Id.of(Bytes.sha256(epoch.toBytes())), entries);
        }
    }

    private final PolicyInForce policy;
    private final NodeCache cache;
    private final FailedRuns failedRuns;
    private final Recent<Question, CompletableFuture<GoodEpoch>> answers = new Recent<>(MAX_EPOCHS);

    Appraiser(PolicyFile policy, NodeCache cache) {
        this.policy = new PolicyInForce(policy);
        this.cache = cache;
        this.failedRuns =
                new FailedRuns(MAX_FAILED_RUNS, Duration.ofSeconds(policy.maxAgeSeconds() + 2L * policy.skewSeconds()));
    }

    FailedRuns failedRuns() {
        return failedRuns;
    }

    PolicyInForce policy() {
        return policy;
    }

    /** Runs the check, and again after each appraisal that it has had to wait for. */
    <T> T supply(Endpoint server, Instant now, Check<T> check) throws Rejection {
        // The cache could lose one of these before the next run.
        Map<Question, GoodEpoch> awaited = new HashMap<>();
        Appraisals atHand = new Appraisals() {
            @Override
            public GoodEpoch of(Epoch epoch, List<ApprovedSoftware> entries) throws Missing {
                Question question = new Question(epoch, entries);
                GoodEpoch good = awaited.containsKey(question) ? awaited.get(question) : remembered(question, now);
                if (good == null) {
                    throw new Missing.Appraisal(epoch, entries);
                }
                return good;
            }

            @Override
            public void requireNoLaterFailure(Epoch epoch, List<ApprovedSoftware> entries) throws Rejection {
                failedRuns.requireNoneSince(epoch, entries);
            }
        };
        while (true) {
            try {
                return check.with(atHand);
            } catch (Missing missing) {
                Missing.Appraisal wanted = (Missing.Appraisal) missing;
                awaited.put(
                        new Question(wanted.epoch, wanted.entries),
                        appraise(wanted.epoch, wanted.entries, server, now));
            }
        }
    }

    /** Waits for the appraisal of one epoch, not counting its time epoch. */
    GoodEpoch appraise(Epoch epoch, List<ApprovedSoftware> entries, Endpoint server, Instant now) throws Rejection {
        Question question = new Question(epoch, entries);
        CompletableFuture<GoodEpoch> mine = new CompletableFuture<>();
        CompletableFuture<GoodEpoch> shared = answers.get(question, () -> mine);
        if (shared == mine) {
            // Not on the caller's thread: its interruption must not fail the others who wait.
            Workers.POOL.execute(() -> answer(question, epoch, server, now, mine));
        }
        GoodEpoch good = Workers.await(shared);
        if (now.isAfter(good.until())) {
            answers.remove(question, shared);
            return appraise(epoch, entries, server, now);
        }
        return good;
    }

    private @Nullable GoodEpoch remembered(Question question, Instant now) {
        CompletableFuture<GoodEpoch> answer = answers.get(question);
        if (answer == null || !answer.isDone() || answer.isCompletedExceptionally()) {
            return null;
        }
        return now.isAfter(answer.join().until()) ? null : answer.join();
    }

    private void answer(
            Question question, Epoch epoch, Endpoint server, Instant now, CompletableFuture<GoodEpoch> answer) {
        try {
            List<ApprovedSoftware> entries = question.entries();
            FetchedRecords records =
                    new FetchedRecords(cache, server, (node, fetched) -> cache.offer(node, fetched, entries, now));
            try {
                answer.complete(records.supply(() -> AppraisalSteps.appraise(epoch, entries, records, now)));
            } catch (Rejection e) {
                if (e.reason() == UNAPPROVED_SOFTWARE) {
                    failedRuns.add(epoch, entries, e, now);
                }
                throw e;
            }
        } catch (Rejection | RuntimeException | Error e) {
            // Other failures may rest on something that could be fetched again.
            boolean isFinal = e instanceof Rejection rejection
                    && (rejection.reason() == UNAPPROVED_SOFTWARE || rejection.reason() == BAD_SIGNATURE);
            if (!isFinal) {
                answers.remove(question, answer);
            }
            answer.completeExceptionally(e);
        }
    }
}
