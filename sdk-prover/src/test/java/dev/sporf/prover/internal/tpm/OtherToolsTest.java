package dev.sporf.prover.internal.tpm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.internal.tpm.Quote;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.testing.Swtpm;
import dev.sporf.internal.keys.Pem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Quotes go both ways between Sporf, IBM's TSS utilities and tpm2-tools. */
class OtherToolsTest {
    private static final String FIRST_HANDLE = "80000000";

    private final byte[] nonce = Bytes.random(32);
    private final String nonceHex = HexFormat.of().formatHex(nonce);
    private final byte[] pcr13 = Bytes.sha256(new byte[32], nonce);

    @AutoClose
    Swtpm swtpm;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        swtpm = new Swtpm(folder);
    }

    @ParameterizedTest
    @EnumSource
    void theyAcceptOurTpmQuotes(KeyType type) throws IOException {
        try (TpmClient tpm = TpmAddress.parse(swtpm.address()).connect(type, Duration.ofMinutes(1))) {
            tpm.extend(13, List.of(nonce));
            assertTheyAccept(tpm.attestationKey().key(), tpm.quote(nonce, Set.of(13)));
        }
    }

    @Test
    void theyAcceptOurSoftwareQuotes() throws IOException {
        SoftwareQuoter attester = SoftwareQuoter.open(swtpm.file("software.key"));
        assertTheyAccept(attester.attestationKey(), attester.quote(nonce, new TreeMap<>(Map.of(13, pcr13))));
    }

    @ParameterizedTest
    @EnumSource
    void weAcceptIbmQuotes(KeyType type) throws IOException {
        Files.write(swtpm.file("nonce"), nonce);
        swtpm.tool("tsspcrextend", "-ha", 13, "-halg", "sha256", "-if", "nonce");
        if (type == KeyType.P256) {
            swtpm.tool("tsscreateprimary", "-hi", "e", "-ecc", "nistp256", "-sir", "-opu", "public");
        } else {
            swtpm.tool("tsscreateprimary", "-hi", "e", "-rsa", "-sir", "-opu", "public");
        }
        String scheme = type == KeyType.P256 ? "ecc" : "rsa";
        swtpm.tool(
                "tssquote",
                "-hk",
                FIRST_HANDLE,
                "-hp",
                13,
                "-salg",
                scheme,
                "-qd",
                "nonce",
                "-oa",
                "attest",
                "-os",
                "signature");
        assertWeAccept();
    }

    @ParameterizedTest
    @EnumSource
    void weAcceptTpm2ToolsQuotes(KeyType type) throws IOException {
        String algorithm = type == KeyType.P256 ? "ecc256:ecdsa-sha256:null" : "rsa2048:rsassa-sha256:null";
        String attributes = "fixedtpm|fixedparent|sensitivedataorigin|userwithauth|restricted|sign";
        swtpm.tool("tpm2_pcrextend", "13:sha256=" + nonceHex);
        swtpm.tool("tpm2_createprimary", "-C", "e", "-G", algorithm, "-a", attributes, "-c", "context");
        swtpm.tool("tpm2_readpublic", "-c", "context", "-o", "public");
        swtpm.tool("tpm2_quote", "-c", "context", "-l", "sha256:13", "-q", nonceHex, "-m", "attest", "-s", "signature");
        assertWeAccept();
    }

    private void assertTheyAccept(PublicKey key, SignedQuote quote) throws IOException {
        Files.writeString(swtpm.file("key.pem"), Pem.encode("PUBLIC KEY", key.getEncoded()));
        Files.write(swtpm.file("attest"), quote.attest());
        Files.write(swtpm.file("signature"), quote.signature());
        Files.write(swtpm.file("pcrs"), pcr13);
        String kind = KeyType.of(key) == KeyType.P256 ? "-ecc" : "-rsa";
        swtpm.tool("tssloadexternal", kind, "-ipem", "key.pem");
        Object[] ibm = {"tssverifysignature", "-hk", FIRST_HANDLE, kind, "-if", "attest", "-is", "signature"};
        Object[] tools = {
            "tpm2_checkquote",
            "-u",
            "key.pem",
            "-m",
            "attest",
            "-s",
            "signature",
            "-q",
            nonceHex,
            "-f",
            "pcrs",
            "-l",
            "sha256:13"
        };
        swtpm.tool(ibm);
        swtpm.tool(tools);

        Files.write(swtpm.file("attest"), changed(quote.attest()));
        assertThat(swtpm.attempt(ibm).status()).isNotZero();
        assertThat(swtpm.attempt(tools).status()).isNotZero();
    }

    private void assertWeAccept() throws IOException {
        byte[] sized = Files.readAllBytes(swtpm.file("public"));
        PublicKey key =
                PublicArea.parse(Arrays.copyOfRange(sized, 2, sized.length)).key();
        byte[] attest = Files.readAllBytes(swtpm.file("attest"));
        byte[] signature = Files.readAllBytes(swtpm.file("signature"));
        Quote quote = Quote.parse(attest, signature);
        assertThat(quote.isSignedBy(key)).isTrue();
        assertThat(quote.extraData()).isEqualTo(nonce);
        assertThat(quote.pcrs()).containsExactly(13);
        assertThat(quote.pcrDigest()).isEqualTo(Bytes.sha256(pcr13));
        assertThat(Quote.parse(changed(attest), signature).isSignedBy(key)).isFalse();
    }

    private static byte[] changed(byte[] attest) {
        byte[] copy = attest.clone();
        copy[copy.length - 1] ^= 1;
        return copy;
    }
}
