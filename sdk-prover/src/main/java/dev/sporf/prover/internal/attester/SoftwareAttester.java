package dev.sporf.prover.internal.attester;

import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.policy.LogRule;
import dev.sporf.attest.internal.tpm.Bank;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.prover.internal.policy.CertificateFile;
import dev.sporf.prover.internal.software.NamedDigest;
import dev.sporf.prover.internal.tpm.SignedQuote;
import dev.sporf.prover.internal.tpm.SoftwareQuoter;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** An attester with no TPM, whose one PCR and one log live in memory. */
final class SoftwareAttester implements Attester {
    private final AttesterSettings settings;
    private final int appPcr;
    private final SoftwareQuoter attester;
    private final Id boot = Id.random(Id.BOOT_LENGTH);

    // Guarded by this.
    private final List<LogEntry> entries = new ArrayList<>();
    private byte[] pcr;

    SoftwareAttester(AttesterSettings settings) throws IOException {
        this.settings = settings;
        this.appPcr = settings.appPcr().orElse(LogRule.DEFAULT_APP.pcr());
        this.attester = SoftwareQuoter.open(settings.softwareKey());
        this.pcr = settings.appPcrStart();
    }

    @Override
    public PublicKey attestationKey() {
        return attester.attestationKey();
    }

    @Override
    public Id boot() {
        return boot;
    }

    @Override
    public boolean isSoftware() {
        return true;
    }

    @Override
    public Quoted quote(byte[] qualifyingData) throws IOException {
        byte[] value;
        int covered;
        synchronized (this) {
            value = pcr;
            covered = entries.size();
        }
        try {
            Thread.sleep(settings.softwareQuoteTime().toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted during a quote");
        }
        SignedQuote quote = attester.quote(qualifyingData, new TreeMap<>(Map.of(appPcr, value)));
        return new Quoted(quote.attest(), quote.signature(), 0, covered);
    }

    @Override
    public synchronized Optional<byte[]> log(LogKind kind, int fromEntry) {
        return kind == LogKind.APP ? Optional.of(LogWriter.writeFrom(entries, fromEntry)) : Optional.empty();
    }

    @Override
    public void extend(List<NamedDigest> software) throws IOException {
        List<LogEntry> measured = Measurements.entries(software, appPcr);
        synchronized (this) {
            for (LogEntry entry : Measurements.missingFrom(entries, measured)) {
                entries.add(entry);
                pcr = Bank.SHA256.extend(pcr, entry.extendValue(false));
            }
        }
    }

    @Override
    public Optional<byte[]> certificate() {
        return CertificateFile.read(settings.certificate());
    }

    @Override
    public AttesterState state() {
        var log = new AttesterState.Log(appPcr, settings.appPcrStart(), false);
        return new AttesterState(Collections.emptySortedMap(), Map.of(LogKind.APP, log));
    }

    @Override
    public void close() {}
}
