package dev.sporf.attest.internal.live;

import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.check.Step;
import dev.sporf.attest.internal.live.LiveVerifier.Checked;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the beginnings of one exchange's steps, some of which run many times, into one outcome for each. Thread-safe. */
public final class Progress implements Step.Listener {
    /** Hears that a step has passed, or how it failed. */
    @FunctionalInterface
    public interface Observer {
        void ended(Step step, @Nullable Rejection failure);
    }

    private final Observer observer;
    private final Set<Step> passed = EnumSet.noneOf(Step.class);
    private Step current = Step.POLICY;

    public Progress(Observer observer) {
        this.observer = observer;
    }

    /** A step that gives way to an earlier one has not passed: it lacked something, and will run again. */
    @Override
    public synchronized void begin(Step step) {
        if (step.compareTo(current) > 0) {
            pass();
        }
        current = step;
    }

    /** The same response. Its future completes once the last step's outcome has been told. */
    public Checked follow(Checked checked) {
        return new Checked(checked.bound(), checked.signed(), checked.attested().whenComplete((attested, failure) -> {
            if (failure == null) {
                pass();
            } else if (failure.getCause() instanceof Rejection rejection) {
                fail(rejection);
            }
        }));
    }

    private synchronized void pass() {
        if (passed.add(current)) {
            observer.ended(current, null);
        }
    }

    public synchronized void fail(Rejection rejection) {
        observer.ended(current, rejection);
    }
}
