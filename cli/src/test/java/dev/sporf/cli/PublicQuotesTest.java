package dev.sporf.cli;

import static dev.sporf.attest.testing.PublicVectors.path;
import static dev.sporf.cli.QuoteAndLogTest.assertFails;
import static dev.sporf.cli.Run.sporf;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Quotes of cloud TPMs, and lists that real kernels wrote. */
class PublicQuotesTest {
    private static final String KERNEL_NONCE = "cdd8ec657c305756c4b77e2775383567c432a9e7babce38cda29a375269b1e2d";
    private static final String WINDOWS = "tpm-cloud/go-attestation/gcp-windows";

    @ParameterizedTest
    @ValueSource(strings = {"sha1", "sha256", "sha384"})
    void acceptsACloudQuoteOfEachBank(String bank) {
        String machine = "tpm-cloud/go-tpm-tools/gce-cos-85-no-nonce";
        String quote = machine + "-" + bank;
        for (String key : List.of(quote + ".ak.pem", machine + ".ak.tpmt_public")) {
            assertThat(check(key, quote, "", "--pcrs", path(quote + ".pcrs")).out())
                    .contains(bank, "pcrs: verified");
        }
        assertFails(check(WINDOWS + ".ak.pem", quote, ""), 1, "does not verify");
    }

    @Test
    void acceptsASha1SignatureOnlyOnRequest() {
        assertFails(check(WINDOWS + ".ak.pem", WINDOWS, ""), 1, "too weak");
        assertThat(check(WINDOWS + ".ak.tpmt_public", WINDOWS, "", "--allow-sha1", "--pcrs", path(WINDOWS + ".pcrs"))
                        .out())
                .contains("pcrs: verified");
    }

    @Test
    void rejectsAnotherAttestationByTheSameKey() {
        assertFails(
                check(WINDOWS + ".ak.pem", "tpm-cloud/go-attestation/not-a-quote", "", "--allow-sha1"),
                1,
                "not a quote");
    }

    @ParameterizedTest
    @CsvSource({
        "ecc, ak.pem, binary_runtime_measurements, 34 of 36",
        "ecc, ak.tpm2b_public, ascii_runtime_measurements, 34 of 36",
        "rsa, ak.tpm2b_public, binary_runtime_measurements, 36 of 36",
        "rsa, ak.pem, binary_runtime_measurements.later, 36 of 37"
    })
    void findsHowMuchOfAKernelsListIsQuoted(String type, String key, String log, String covered) {
        String quote = "ima-kernel/" + type;
        Run run = check(
                quote + "-" + key,
                quote,
                KERNEL_NONCE,
                "--pcrs",
                path(quote + ".pcrs"),
                "--log",
                path("ima-kernel/" + log));
        assertThat(run.out()).as(run.err()).contains(covered, "boot_aggregate: verified");
    }

    @ParameterizedTest
    @CsvSource({
        "ima-kernel/binary, sha1, 0c56d0725177cdde6d7457a02188f96ec4e1523d",
        "ima-kernel/ascii, sha1, 0c56d0725177cdde6d7457a02188f96ec4e1523d",
        "ima-kernel/binary, sha256, a2a28115fddd70c3c959c630d7780c766d87ff461e29873d74451cf685c2d0c8",
        "ima-kernel/ascii, sha256, a2a28115fddd70c3c959c630d7780c766d87ff461e29873d74451cf685c2d0c8",
        "tpm-cloud/rust-keylime/ascii, sha1, 82231c67a69da98dc5b3aa10f6343d33109225fc",
        "tpm-cloud/rust-keylime/ascii, sha256, c4a065637fc6a7c55f2811dd06cb45dd037133be2b3dc5c3e6fbe6bf061db724"
    })
    void replaysAKernelsList(String log, String bank, String value) {
        Run run = sporf("log", "replay", path(log + "_runtime_measurements"), "--bank", bank);
        assertThat(run.out().strip()).as(run.err()).isEqualTo("10 " + value);
    }

    private static Run check(String key, String quote, String nonce, Object... more) {
        List<Object> args = new ArrayList<>(List.of("quote", "check", "--ak", path(key), "--nonce", nonce));
        args.addAll(List.of("--attest", path(quote + ".attest"), "--signature", path(quote + ".sig")));
        args.addAll(List.of(more));
        return sporf(args.toArray());
    }
}
