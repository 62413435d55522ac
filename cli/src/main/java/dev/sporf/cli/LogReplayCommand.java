package dev.sporf.cli;

import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.log.PcrReplay;
import dev.sporf.attest.internal.tpm.Bank;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "replay", description = "Print the number and the value of each PCR that a log extends.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class LogReplayCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "An IMA list, binary or ASCII, or an application log.")
    Path file;

    @Option(names = "--bank", paramLabel = "BANK", description = "sha1, sha256 (default), sha384 or sha512.")
    Bank bank = Bank.SHA256;

    @Option(names = "--sha1-padded", description = "Extend padded SHA-1 values, as kernels before 5.8 do.")
    boolean sha1Padded;

    @Option(
            names = "--start",
            paramLabel = "HEX",
            converter = HexOption.Converter.class,
            description = "The value before the first entry. Default: zeros.")
    @Nullable
    HexOption start;

    @Override
    public Integer call() throws IOException, Rejected {
        byte[] first = start == null ? new byte[bank.length()] : start.bytes();
        if (first.length != bank.length()) {
            throw new IllegalArgumentException("--start needs " + 2 * bank.length() + " hex digits");
        }
        Map<Integer, byte[]> values = new TreeMap<>();
        for (LogEntry entry : ParsedFiles.readLog(file)) {
            PcrReplay replay = new PcrReplay(entry.pcr(), bank, sha1Padded);
            values.put(entry.pcr(), replay.extend(values.getOrDefault(entry.pcr(), first), entry));
        }
        values.forEach((pcr, value) ->
                spec.commandLine().getOut().println(pcr + " " + HexFormat.of().formatHex(value)));
        return 0;
    }
}
