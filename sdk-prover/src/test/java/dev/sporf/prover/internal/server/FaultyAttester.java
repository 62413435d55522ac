package dev.sporf.prover.internal.server;

import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.prover.internal.attester.Attester;
import dev.sporf.prover.internal.attester.AttesterSettings;
import dev.sporf.prover.internal.attester.AttesterState;
import dev.sporf.prover.internal.software.NamedDigest;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** The software attester, with a TPM that can be made to hang or to fail. */
final class FaultyAttester implements Attester {
    final AtomicInteger quotes = new AtomicInteger();
    volatile boolean failing;

    private final Attester real;
    private volatile CountDownLatch gate = new CountDownLatch(0);

    FaultyAttester(Path folder, Map<String, String> settings) throws IOException {
        Map<String, String> all = new HashMap<>(Map.of("tpm", "software", "state-dir", folder.toString()));
        all.putAll(settings);
        real = Attester.open(AttesterSettings.parse(all::get));
        real.measure(List.of(Files.writeString(folder.resolve("app.jar"), "the application")));
    }

    void hang() {
        gate = new CountDownLatch(1);
    }

    void resume() {
        gate.countDown();
    }

    @Override
    public Quoted quote(byte[] qualifyingData) throws IOException {
        try {
            gate.await();
        } catch (InterruptedException e) {
            throw new InterruptedIOException();
        }
        quotes.incrementAndGet();
        if (failing) {
            throw new IOException("the TPM is away");
        }
        return real.quote(qualifyingData);
    }

    @Override
    public PublicKey attestationKey() {
        return real.attestationKey();
    }

    @Override
    public Id boot() {
        return real.boot();
    }

    @Override
    public boolean isSoftware() {
        return true;
    }

    @Override
    public Optional<byte[]> log(LogKind kind, int fromEntry) throws IOException {
        return real.log(kind, fromEntry);
    }

    @Override
    public void extend(List<NamedDigest> measured) throws IOException {
        real.extend(measured);
    }

    @Override
    public Optional<byte[]> certificate() {
        return real.certificate();
    }

    @Override
    public AttesterState state() {
        return real.state();
    }

    @Override
    public void close() {
        real.close();
    }
}
