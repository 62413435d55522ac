package dev.sporf.prover.internal.attester;

import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.log.LogParser;
import dev.sporf.attest.internal.log.PcrReplay;
import dev.sporf.attest.internal.tpm.Bank;
import dev.sporf.attest.internal.tpm.Quote;
import dev.sporf.attest.internal.wire.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What the tests of both kinds of attester share. */
final class Attesters {
    private Attesters() {}

    /** Each setting is written {@code name=value}. */
    static AttesterSettings settings(String... settings) {
        Map<String, String> map = new HashMap<>();
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            map.put(parts[0], parts[1]);
        }
        return AttesterSettings.parse(map::get);
    }

    static void measure(Attester attester, Path folder, String... names) throws IOException {
        for (String name : names) {
            Files.writeString(folder.resolve(name), name);
        }
        attester.measure(Arrays.stream(names).map(folder::resolve).toList());
    }

    static List<LogEntry> entries(Attester attester, LogKind kind) throws IOException {
        return LogParser.parse(attester.log(kind, 0).orElseThrow());
    }

    static List<String> names(Attester attester) throws IOException {
        return entries(attester, LogKind.APP).stream()
                .map(entry -> Path.of(entry.path()).getFileName().toString())
                .toList();
    }

    /** Whether a new quote is genuine, and the attester's state and the hinted prefixes of its logs give its digest. */
    static boolean explainsItsQuote(Attester attester) throws IOException {
        byte[] nonce = Bytes.random(32);
        Attester.Quoted quoted = attester.quote(nonce);
        TreeMap<Integer, byte[]> values = new TreeMap<>(attester.state().pinnedPcrs());
        for (var kind : attester.state().logs().entrySet()) {
            AttesterState.Log log = kind.getValue();
            int covered = kind.getKey() == LogKind.IMA ? quoted.imaEntries() : quoted.appEntries();
            PcrReplay replay = new PcrReplay(log.pcr(), Bank.SHA256, log.sha1Padded());
            values.put(
                    log.pcr(),
                    replay.over(log.start(), entries(attester, kind.getKey()).subList(0, covered)));
        }
        Quote quote = Quote.parse(quoted.attest(), quoted.signature());
        return quote.isSignedBy(attester.attestationKey())
                && Arrays.equals(quote.extraData(), nonce)
                && quote.pcrs().equals(values.keySet())
                && Arrays.equals(quote.pcrDigest(), Bank.SHA256.digestOf(values.values()));
    }
}
