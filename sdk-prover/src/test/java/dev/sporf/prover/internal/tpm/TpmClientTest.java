package dev.sporf.prover.internal.tpm;

import static dev.sporf.attest.testing.FaultyTpm.CREATE_PRIMARY;
import static dev.sporf.attest.testing.FaultyTpm.QUOTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.sporf.attest.internal.tpm.Bank;
import dev.sporf.attest.internal.tpm.Quote;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.testing.FaultyTpm;
import dev.sporf.attest.testing.FaultyTpm.Fault;
import dev.sporf.attest.testing.Swtpm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TpmClientTest {
    private static final Duration PATIENT = Duration.ofMinutes(1);
    private static final Set<Integer> PCRS = Set.of(0, 13);

    private final byte[] nonce = Bytes.random(32);

    @TempDir
    Path folder;

    @AutoClose
    Swtpm swtpm;

    @AutoClose
    FaultyTpm faulty;

    @BeforeEach
    void start() throws IOException {
        swtpm = new Swtpm(folder);
        faulty = new FaultyTpm(swtpm);
    }

    @ParameterizedTest
    @EnumSource
    void theKeyOutlastsPowerCutsAndSignsQuotes(KeyType type) throws IOException {
        PublicKey key;
        try (TpmClient first = connect(swtpm.address(), type, PATIENT)) {
            key = first.attestationKey().key();
        }
        assertThat(KeyType.of(key)).isEqualTo(type);
        // Four is past the count at which a key without noDA is locked out.
        for (int cut = 0; cut < 4; cut++) {
            swtpm.reboot();
            try (TpmClient tpm = connect(swtpm.address(), type, PATIENT)) {
                assertQuotes(tpm, key);
            }
        }
    }

    @Test
    void quotesThePcrsThatItReadsAndExtends() throws IOException {
        Set<Integer> all = IntStream.range(0, 24).boxed().collect(Collectors.toSet());
        try (TpmClient tpm = connect(swtpm.address(), KeyType.P256, PATIENT)) {
            tpm.extend(13, List.of(nonce));
            var values = tpm.readPcrs(all);
            assertThat(values).hasSize(24).containsEntry(13, Bytes.sha256(new byte[32], nonce));
            SignedQuote quote = tpm.quote(nonce, all);
            assertThat(Quote.parse(quote.attest(), quote.signature()).pcrDigest())
                    .isEqualTo(Bank.SHA256.digestOf(values.values()));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "HANG, did not answer TPM2_Quote within 1500 ms",
        "RETRY, answered TPM2_Quote with RETRY",
        "NONSENSE, not a TPM 2.0 response",
        "DROP_RESPONSE, closed the connection"
    })
    void aFaultIsNamedAndTheNextCallWorks(Fault fault, String message) throws IOException {
        try (TpmClient tpm = connect(faulty.address(), KeyType.P256, Duration.ofMillis(1500))) {
            PublicKey key = tpm.attestationKey().key();
            faulty.inject(command -> command == QUOTE ? fault : Fault.NONE);
            assertThatIOException()
                    .isThrownBy(() -> tpm.quote(nonce, PCRS))
                    .withMessageContainingAll(faulty.address(), message);
            faulty.heal();
            assertQuotes(tpm, key);
        }
    }

    @Test
    void aFewRetriesGoUnnoticedAndTheKeyIsDerivedOnce() throws IOException {
        try (TpmClient tpm = connect(faulty.address(), KeyType.P256, PATIENT)) {
            PublicKey key = tpm.attestationKey().key();
            AtomicInteger count = new AtomicInteger();
            faulty.inject(command -> count.incrementAndGet() % 4 == 0 ? Fault.NONE : Fault.RETRY);
            assertQuotes(tpm, key);
            assertThat(faulty.drainCommands()).containsOnlyOnce(CREATE_PRIMARY);
        }
    }

    @Test
    void reclaimsTheSlotsThatKilledClientsLeftFull() throws IOException {
        try (TpmClient tpm = connect(faulty.address(), KeyType.P256, PATIENT)) {
            PublicKey key = tpm.attestationKey().key();
            faulty.inject(command -> command == QUOTE ? Fault.DROP_COMMAND : Fault.NONE);
            for (int slot = 0; slot < 3; slot++) {
                assertThatIOException().isThrownBy(() -> tpm.quote(nonce, PCRS));
            }
            assertThat(swtpm.tool("tpm2_getcap", "handles-transient")).hasLineCount(3);
            faulty.heal();
            assertQuotes(tpm, key);
            assertThat(swtpm.tool("tpm2_getcap", "handles-transient")).isEmpty();
        }
    }

    @Test
    void comesBackWithItsTpmButRefusesAnother() throws IOException {
        try (TpmClient tpm = connect(swtpm.address(), KeyType.P256, PATIENT)) {
            PublicKey key = tpm.attestationKey().key();
            swtpm.close();
            assertThatIOException().isThrownBy(() -> tpm.quote(nonce, PCRS)).withMessageContaining("cannot be reached");
            swtpm.start();
            assertQuotes(tpm, key);

            swtpm.close();
            Files.delete(swtpm.file("tpm2-00.permall"));
            swtpm.start();
            assertThatIOException()
                    .isThrownBy(() -> tpm.quote(nonce, PCRS))
                    .withMessageContaining("another attestation key");
        }
    }

    @Test
    void namesAPasswordOnTheEndorsementHierarchy() throws IOException {
        swtpm.tool("tpm2_changeauth", "-c", "endorsement", "secret");
        try (TpmClient tpm = connect(swtpm.address(), KeyType.P256, PATIENT)) {
            assertThatIOException().isThrownBy(tpm::attestationKey).withMessageContaining("has no password");
        }
    }

    @Test
    void namesAMissingBank() throws IOException {
        swtpm.tool("tpm2_pcrallocate", "sha1:all+sha256:none");
        swtpm.reboot();
        try (TpmClient tpm = connect(swtpm.address(), KeyType.P256, PATIENT)) {
            assertThatIOException().isThrownBy(tpm::attestationKey).withMessageContaining("no SHA-256 bank");
        }
    }

    private void assertQuotes(TpmClient tpm, PublicKey key) throws IOException {
        SignedQuote signed = tpm.quote(nonce, PCRS);
        Quote quote = Quote.parse(signed.attest(), signed.signature());
        assertThat(quote.isSignedBy(key)).isTrue();
        assertThat(quote.extraData()).isEqualTo(nonce);
        assertThat(quote.pcrs()).containsExactly(0, 13);
    }

    private static TpmClient connect(String address, KeyType type, Duration timeout) throws IOException {
        return TpmAddress.parse(address).connect(type, timeout);
    }
}
