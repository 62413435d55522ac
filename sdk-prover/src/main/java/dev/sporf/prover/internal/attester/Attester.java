package dev.sporf.prover.internal.attester;

import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.prover.internal.software.NamedDigest;
import dev.sporf.prover.internal.tpm.TpmAddress;
import java.io.IOException;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * An attester and the logs that explain its PCRs. Thread-safe. Only {@link #quote} and {@link #extend} wait for the
 * TPM, and never without a deadline; after a failure, the next call connects again.
 */
public interface Attester extends AutoCloseable {
    /** A quote, and how many entries of each log it covers. */
    record Quoted(byte[] attest, byte[] signature, int imaEntries, int appEntries) {}

    /**
     * Opens the attester. For the software attester, that is a fresh boot.
     *
     * @throws IOException if the TPM is away or the application's log does not replay: a server that cannot measure
     *     itself must not start
     */
    static Attester open(AttesterSettings settings) throws IOException {
        TpmAddress address = settings.address();
        return address == null ? new SoftwareAttester(settings) : TpmAttester.open(address, settings);
    }

    PublicKey attestationKey();

    /** Names the logs. It is the same for as long as the attester is open. */
    Id boot();

    boolean isSoftware();

    Quoted quote(byte[] qualifyingData) throws IOException;

    /** The entries from number {@code fromEntry} on, which may be none; empty if the attester has no such log. */
    Optional<byte[]> log(LogKind kind, int fromEntry) throws IOException;

    /** Adds to the application's log what it does not have already. */
    void extend(List<NamedDigest> measured) throws IOException;

    /** Extends the log by files, and the files below folders. */
    default void measure(Collection<Path> files) throws IOException {
        extend(NamedDigest.ofFiles(files));
    }

    /** The node certificate, if there is one at present. */
    Optional<byte[]> certificate();

    AttesterState state();

    /** Why no verifier can accept the latest quote, though the TPM made it: a log does not replay, say. */
    default List<String> problems() {
        return List.of();
    }

    @Override
    void close();
}
