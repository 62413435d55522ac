package dev.sporf.prover.internal.attester;

import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.tpm.Bank;
import dev.sporf.attest.internal.tpm.Quote;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.prover.internal.cloud.CloudCertificates;
import dev.sporf.prover.internal.policy.CertificateFile;
import dev.sporf.prover.internal.software.NamedDigest;
import dev.sporf.prover.internal.tpm.CloudKey;
import dev.sporf.prover.internal.tpm.SignedQuote;
import dev.sporf.prover.internal.tpm.TpmAddress;
import dev.sporf.prover.internal.tpm.TpmClient;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.security.PublicKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A host with a TPM.
 *
 * <p>It remembers the PCR digest that its logs explain. A quote of that digest, the usual case, costs one command and no
 * look at a file. Any other means that something was measured or the TPM was reset: the logs are brought up to date, and
 * the quote is made again if they still do not match it.
 */
final class TpmAttester implements Attester {
    private static final System.Logger LOG = System.getLogger(TpmAttester.class.getName());
    private static final int QUOTE_ATTEMPTS = 3;

    /** Another JVM holds the log while it extends, which for thousands of files on a slow chip is long. */
    private static final int MEASURING_PATIENCE_FACTOR = 12;

    private final AttesterSettings settings;
    private final TpmClient tpm;
    private final PcrLayout layout;
    private final HostLog app;
    private final @Nullable KernelLog ima;
    private final Set<Integer> selection;
    private final PublicKey key;
    private final byte @Nullable [] cloudCertificate;
    private final Id boot;
    private volatile Reading reading;

    /** The PCRs at one moment, and how much of each log explains them. */
    private record Reading(byte[] digest, int imaEntries, int appEntries, AttesterState state, List<String> problems) {}

    private TpmAttester(AttesterSettings settings, TpmClient tpm, @Nullable KernelLog ima) throws IOException {
        this.settings = settings;
        this.tpm = tpm;
        this.ima = ima;
        this.layout = PcrLayout.of(tpm, settings);
        this.app = new HostLog(tpm, layout);
        this.selection = new TreeSet<>(layout.pinned());
        selection.add(layout.app());
        if (ima != null) {
            selection.add(AttesterSettings.IMA_PCR);
        }
        this.key = tpm.attestationKey().key();
        this.cloudCertificate = settings.keySource() instanceof CloudKey cloud
                ? CloudCertificates.assemble(tpm, cloud, settings.cloudChain())
                : null;
        this.reading = read(measuringPatience());
        if (!reading.problems().isEmpty()) {
            throw new IOException(String.join("; ", reading.problems()));
        }
        this.boot = app.boot();
    }

    static Attester open(TpmAddress address, AttesterSettings settings) throws IOException {
        TpmClient tpm = address.connect(settings.keySource(), settings.timeout());
        KernelLog ima = null;
        try {
            Path imaLog = settings.imaLog();
            ima = imaLog == null ? null : new KernelLog(imaLog, settings.imaHistory());
            return new TpmAttester(settings, tpm, ima);
        } catch (IOException | RuntimeException e) {
            close(tpm, ima);
            throw e;
        }
    }

    @Override
    public PublicKey attestationKey() {
        return key;
    }

    @Override
    public Id boot() {
        return boot;
    }

    @Override
    public boolean isSoftware() {
        return false;
    }

    /**
     * A quote that the logs do not explain is returned all the same. Clients then reject it at once, whereas without a
     * quote they would go on trusting the last good one until it grew stale.
     */
    @Override
    public synchronized Quoted quote(byte[] qualifyingData) throws IOException {
        for (int attempt = 1; ; attempt++) {
            SignedQuote quote = tpm.quote(qualifyingData, selection);
            byte[] digest = digestOf(quote);
            if (!Arrays.equals(digest, reading.digest()) || !reading.problems().isEmpty()) {
                reading = read(settings.timeout());
            }
            if (Arrays.equals(digest, reading.digest()) || attempt == QUOTE_ATTEMPTS) {
                return new Quoted(quote.attest(), quote.signature(), reading.imaEntries(), reading.appEntries());
            }
        }
    }

    @Override
    public Optional<byte[]> log(LogKind kind, int fromEntry) {
        if (kind == LogKind.APP) {
            return Optional.of(LogWriter.writeFrom(app.entries(), fromEntry));
        }
        return Optional.ofNullable(ima).map(list -> LogWriter.writeFrom(list.entries(), fromEntry));
    }

    @Override
    public void extend(List<NamedDigest> software) throws IOException {
        var measured = Measurements.entries(software, layout.app());
        synchronized (this) {
            app.update(measured, measuringPatience());
            reading = read(measuringPatience());
        }
    }

    @Override
    public Optional<byte[]> certificate() {
        return cloudCertificate != null ? Optional.of(cloudCertificate) : CertificateFile.read(settings.certificate());
    }

    @Override
    public AttesterState state() {
        return reading.state();
    }

    @Override
    public List<String> problems() {
        return reading.problems();
    }

    @Override
    public void close() {
        close(tpm, ima);
    }

    private static void close(TpmClient tpm, @Nullable KernelLog ima) {
        tpm.close();
        try {
            if (ima != null) {
                ima.close();
            }
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "Cannot close the IMA list", e);
        }
    }

    private Duration measuringPatience() {
        return settings.timeout().multipliedBy(MEASURING_PATIENCE_FACTOR);
    }

    private static byte[] digestOf(SignedQuote quote) throws IOException {
        try {
            return Quote.parse(quote.attest(), quote.signature()).pcrDigest();
        } catch (FormatException e) {
            throw new IOException("the TPM made a quote that no verifier would take: " + e.getMessage(), e);
        }
    }

    private Reading read(Duration patience) throws IOException {
        List<String> problems = new ArrayList<>();
        boolean appReplays = replays(() -> app.update(List.of(), patience), problems);
        TreeMap<Integer, byte[]> values = new TreeMap<>(tpm.readPcrs(selection));
        if (appReplays) {
            // Another JVM may have extended since the update. The digest must be the one that our entries explain.
            values.put(layout.app(), app.value());
        }
        byte[] digest = Bank.SHA256.digestOf(values.values());

        Map<LogKind, AttesterState.Log> logs = new EnumMap<>(LogKind.class);
        logs.put(LogKind.APP, new AttesterState.Log(layout.app(), layout.start(), false));
        KernelLog list = ima;
        if (list != null) {
            byte[] pcr = Objects.requireNonNull(values.get(AttesterSettings.IMA_PCR));
            replays(() -> list.update(pcr), problems);
            logs.put(
                    LogKind.IMA,
                    new AttesterState.Log(AttesterSettings.IMA_PCR, new byte[pcr.length], list.sha1Padded()));
        }
        values.keySet().retainAll(layout.pinned());
        return new Reading(
                digest,
                list == null ? 0 : list.covered(),
                app.entries().size(),
                new AttesterState(Collections.unmodifiableSortedMap(values), Collections.unmodifiableMap(logs)),
                List.copyOf(problems));
    }

    private interface Update {
        void run() throws IOException;
    }

    private static boolean replays(Update update, List<String> problems) throws IOException {
        try {
            update.run();
            return true;
        } catch (ReplayFailure e) {
            problems.add(String.valueOf(e.getMessage()));
            return false;
        }
    }
}
