package dev.sporf.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.sporf.attest.Cause;
import dev.sporf.attest.RejectedException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

final class Rejections {
    private Rejections() {}

    static void assertRejected(Cause cause, ThrowingCallable check) {
        assertThatExceptionOfType(RejectedException.class)
                .isThrownBy(check)
                .satisfies(e -> assertThat(e.reason()).as(e.getMessage()).isEqualTo(cause));
    }
}
