package dev.sporf.prover.internal.tpm;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.internal.wire.Bytes;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class TemplatesTest {
    /** Another template would give every enrolled node another key. */
    @Test
    void theAttestationKeysAreAsDocumented() {
        HexFormat hex = HexFormat.of();
        String unique = "0020" + hex.formatHex(Bytes.sha256("sporf/attestation-key/1".getBytes(US_ASCII)));
        assertThat(hex.formatHex(Templates.attestationKey(KeyType.P256).toBytes()))
                .isEqualTo("0023000b00050472000000100018000b00030010" + unique + "0000");
        assertThat(hex.formatHex(Templates.attestationKey(KeyType.RSA2048).toBytes()))
                .isEqualTo("0001000b00050472000000100014000b080000000000" + unique);
    }
}
