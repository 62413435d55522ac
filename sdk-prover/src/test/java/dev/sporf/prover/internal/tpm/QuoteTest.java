package dev.sporf.prover.internal.tpm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.internal.tpm.AttestationKeys;
import dev.sporf.attest.internal.tpm.Quote;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.internal.codec.FormatException;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuoteTest {
    private final byte[] nonce = Bytes.random(32);
    private final byte[] first = Bytes.random(32);
    private final byte[] second = Bytes.random(32);
    private PublicKey key;
    private byte[] attest;
    private byte[] signature;

    @BeforeEach
    void quote(@TempDir Path folder) throws IOException {
        SoftwareQuoter attester = SoftwareQuoter.open(folder.resolve("key"));
        SignedQuote quote = attester.quote(nonce, new TreeMap<>(Map.of(7, first, 13, second)));
        key = attester.attestationKey();
        attest = quote.attest();
        signature = quote.signature();
    }

    @Test
    void readsWhatWasQuoted() {
        Quote quote = Quote.parse(attest, signature);
        assertThat(quote.isSignedBy(key)).isTrue();
        assertThat(quote.extraData()).isEqualTo(nonce);
        assertThat(quote.pcrs()).containsExactly(7, 13);
        assertThat(quote.pcrDigest()).isEqualTo(Bytes.sha256(first, second));
    }

    @Test
    void isNotSignedByOtherKeys() throws GeneralSecurityException {
        assertThat(Quote.parse(attest, signature).isSignedBy(generate("EC", 256)))
                .isFalse();
        assertThat(Quote.parse(attest, signature).isSignedBy(generate("RSA", 1024)))
                .isFalse();
    }

    @Test
    void noChangedByteIsAccepted() {
        for (byte[] part : new byte[][] {attest, signature}) {
            for (int i = 0; i < part.length; i++) {
                part[i] ^= 1;
                assertThat(accepted(attest, signature)).as("byte %d", i).isFalse();
                part[i] ^= 1;
            }
        }
        assertThat(accepted(attest, signature)).isTrue();
    }

    @Test
    void everyOtherLengthIsMalformed() {
        for (int length = 0; length < attest.length; length++) {
            assertMalformed(Arrays.copyOf(attest, length), signature, "truncated");
        }
        for (int length = 0; length < signature.length; length++) {
            assertMalformed(attest, Arrays.copyOf(signature, length), "truncated");
        }
        assertMalformed(Arrays.copyOf(attest, attest.length + 1), signature, "trailing");
        assertMalformed(attest, Arrays.copyOf(signature, signature.length + 1), "trailing");
    }

    @ParameterizedTest
    @CsvSource({"0, 0, magic number", "5, 26, type 0x801A", "92, 2, safe flag", "104, 2, one bank", "106, 4, sha1 bank"
    })
    void namesTheWrongField(int offset, byte value, String message) {
        attest[offset] = value;
        assertMalformed(attest, signature, message);
    }

    @Test
    void aProofIsNeverSignedWithSha1() {
        signature[3] = 4;
        assertMalformed(attest, signature, "signed with sha1");
    }

    @Test
    void zeroScalarsSignNothing() {
        byte[] zeros = new ByteWriter()
                .u16(0x18)
                .u16(0xB)
                .vec16(new byte[1])
                .vec16(new byte[1])
                .toBytes();
        assertThat(Quote.parse(attest, zeros).isSignedBy(key)).isFalse();
    }

    @Test
    void onlyStrongKeysInTheirOneEncodingParse() throws GeneralSecurityException {
        byte[] rsa = generate("RSA", 2048).getEncoded();
        assertThat(AttestationKeys.parse(key.getEncoded())).isEqualTo(key);
        assertThat(AttestationKeys.parse(rsa).getEncoded()).isEqualTo(rsa);
        for (byte[] bad : new byte[][] {
            generate("RSA", 1024).getEncoded(),
            generate("EC", 384).getEncoded(),
            generate("Ed25519", 255).getEncoded(),
            Arrays.copyOf(rsa, rsa.length + 1),
            new byte[0]
        }) {
            assertThatThrownBy(() -> AttestationKeys.parse(bad)).isInstanceOf(FormatException.class);
        }
    }

    private boolean accepted(byte[] attest, byte[] signature) {
        try {
            return Quote.parse(attest, signature).isSignedBy(key);
        } catch (FormatException e) {
            return false;
        }
    }

    private static void assertMalformed(byte[] attest, byte[] signature, String message) {
        assertThatThrownBy(() -> Quote.parse(attest, signature))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining(message);
    }

    private static PublicKey generate(String algorithm, int bits) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        generator.initialize(bits);
        return generator.generateKeyPair().getPublic();
    }
}
