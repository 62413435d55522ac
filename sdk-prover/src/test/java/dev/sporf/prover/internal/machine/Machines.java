package dev.sporf.prover.internal.machine;

import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.log.LogParser;
import dev.sporf.attest.internal.log.Replay;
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

/** What the tests of both kinds of machine share. */
final class Machines {
    private Machines() {}

    /** Each setting is written {@code name=value}. */
    static MachineSettings settings(String... settings) {
        Map<String, String> map = new HashMap<>();
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            map.put(parts[0], parts[1]);
        }
        return MachineSettings.parse(map::get);
    }

    static void measure(Machine machine, Path folder, String... names) throws IOException {
        for (String name : names) {
            Files.writeString(folder.resolve(name), name);
        }
        machine.measure(Arrays.stream(names).map(folder::resolve).toList());
    }

    static List<LogEntry> entries(Machine machine, LogKind kind) throws IOException {
        return LogParser.parse(machine.log(kind, 0).orElseThrow());
    }

    static List<String> names(Machine machine) throws IOException {
        return entries(machine, LogKind.APP).stream()
                .map(entry -> Path.of(entry.path()).getFileName().toString())
                .toList();
    }

    /** Whether a new quote is genuine, and the machine's state and the hinted prefixes of its logs give its digest. */
    static boolean explainsItsQuote(Machine machine) throws IOException {
        byte[] nonce = Bytes.random(32);
        Machine.Quoted quoted = machine.quote(nonce);
        TreeMap<Integer, byte[]> values = new TreeMap<>(machine.state().pinnedPcrs());
        for (var kind : machine.state().logs().entrySet()) {
            MachineState.Log log = kind.getValue();
            int covered = kind.getKey() == LogKind.IMA ? quoted.imaEntries() : quoted.appEntries();
            Replay replay = new Replay(log.pcr(), Bank.SHA256, log.sha1Padded());
            values.put(
                    log.pcr(),
                    replay.over(log.start(), entries(machine, kind.getKey()).subList(0, covered)));
        }
        Quote quote = Quote.parse(quoted.attest(), quoted.signature());
        return quote.isSignedBy(machine.attestationKey())
                && Arrays.equals(quote.extraData(), nonce)
                && quote.pcrs().equals(values.keySet())
                && Arrays.equals(quote.pcrDigest(), Bank.SHA256.digestOf(values.values()));
    }
}
