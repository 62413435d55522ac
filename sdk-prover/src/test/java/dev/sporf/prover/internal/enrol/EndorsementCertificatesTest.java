package dev.sporf.prover.internal.enrol;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.internal.codec.FormatException;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** Real certificates are read in the command line's tests of enrolment. */
class EndorsementCertificatesTest {
    private static byte[] nested(int depth) {
        return HexFormat.of().parseHex("3080".repeat(depth));
    }

    @Test
    void deepNestingIsRefusedOnEitherSideOfTheLimit() {
        assertThatThrownBy(() -> EndorsementCertificates.parseOne(nested(2048)))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining("not an X.509 certificate");
        assertThatThrownBy(() -> EndorsementCertificates.parseOne(nested(2049))).hasMessageContaining("at most 4096");
        assertThatThrownBy(() -> EndorsementCertificates.parse(nested(100_000))).hasMessageContaining("at most 4096");
    }
}
