package dev.sporf.cli;

import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.log.LogParser;
import dev.sporf.attest.internal.policy.BootState;
import dev.sporf.attest.internal.wire.Role;
import dev.sporf.prover.internal.software.NamedDigest;
import dev.sporf.release.FileDigests;
import dev.sporf.release.ServerLogs;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options by which {@code policy create} and {@code policy check} learn what a server runs. Most may repeat. */
final class SoftwareSources {
    /** A measurement log, from a file or a server. */
    record Log(LogKind kind, List<LogEntry> entries) {}

    /** All that the options name. */
    record Software(
            List<NamedDigest> files,
            List<Log> logs,
            List<BootState> bootStates,
            List<HostList> hosts,
            @Nullable ServerLogs server) {
        boolean isEmpty() {
            return files.isEmpty() && logs.isEmpty() && bootStates.isEmpty() && server == null;
        }
    }

    @Option(names = "--role", paramLabel = "ROLE", description = "web (default) or time.")
    Role role = Role.WEB;

    @Option(names = "--build", paramLabel = "PATH", description = "A jar or WAR, or a folder of them.")
    List<Path> builds = new ArrayList<>();

    @Option(names = "--dir", paramLabel = "PATH", description = "Every file in a folder.")
    List<Path> folders = new ArrayList<>();

    @Option(names = "--host", paramLabel = "FILE", description = "The output of 'sporf host list'.")
    List<Path> hostFiles = new ArrayList<>();

    @Option(names = "--sums", paramLabel = "FILE", description = "The output of sha256sum.")
    List<Path> sums = new ArrayList<>();

    @Option(names = "--keylime", paramLabel = "FILE", description = "A Keylime runtime policy.")
    List<Path> keylime = new ArrayList<>();

    @Option(
            names = "--log",
            paramLabel = "FILE",
            description = "An IMA list, an application log, or the firmware's log.")
    List<Path> logFiles = new ArrayList<>();

    @Option(names = "--server", paramLabel = "URL", description = "The logs of the running server that has this page.")
    @Nullable
    URI page;

    @Option(names = "--pcrs", paramLabel = "FILE", description = "A boot state, as tpm2_pcrread prints it.")
    List<Path> pcrs = new ArrayList<>();

    @Mixin
    JvmSources jvm = new JvmSources();

    Software read(Consumer<String> warn) throws IOException, InterruptedException {
        List<NamedDigest> files = new ArrayList<>();
        for (Path build : builds) {
            files.addAll(some(build, FileDigests.ofBuild(build), "jar or WAR"));
        }
        for (Path folder : folders) {
            files.addAll(some(folder, FileDigests.ofTree(folder), "file"));
        }
        for (Path list : sums) {
            files.addAll(some(list, parse(list, DigestLists::sums), "digest"));
        }
        for (Path policy : keylime) {
            List<NamedDigest> listed =
                    parse(policy, json -> DigestLists.keylime(json, text -> warn.accept(policy + ": " + text)));
            files.addAll(some(policy, listed, "SHA-256, SHA-384 or SHA-512 digest"));
        }
        files.addAll(jvm.read());
        List<Log> logs = new ArrayList<>();
        List<FirmwareLog> firmware = new ArrayList<>();
        for (Path file : logFiles) {
            byte[] content = InputFiles.read(file, LogParser.MAX_BYTES);
            if (FirmwareLog.recognizes(content)) {
                firmware.add(ParsedFiles.parse(file, content, FirmwareLog::parse));
                continue;
            }
            List<LogEntry> entries = ParsedFiles.parse(file, content, LogFiles::parse);
            logs.add(new Log(entries.get(0).path().equals("boot_aggregate") ? LogKind.IMA : LogKind.APP, entries));
        }
        ServerLogs server = page == null ? null : fetch(page);
        if (server != null) {
            server.logs().forEach((kind, entries) -> logs.add(new Log(kind, entries)));
        }
        List<BootState> bootStates = new ArrayList<>();
        for (Path file : pcrs) {
            bootStates.add(parse(file, PcrFiles::bootState));
        }
        List<HostList> hosts = new ArrayList<>();
        for (Path file : hostFiles) {
            HostList host = parse(file, HostList::parse);
            host.files().forEach((digest, name) -> files.add(new NamedDigest(name, digest)));
            bootStates.add(host.boot());
            hosts.add(host);
        }
        return new Software(files, logs, BootStates.withEvents(bootStates, firmware, warn), hosts, server);
    }

    private static <T> T parse(Path file, Function<byte[], T> parser) throws IOException {
        return ParsedFiles.read(file, DigestLists.MAX_MEBIBYTES << 20, parser);
    }

    private ServerLogs fetch(URI url) throws IOException, InterruptedException {
        try {
            return ServerLogs.fetch(url, role);
        } catch (Rejection e) {
            throw new IOException(url + ": no logs, for want of a proof: " + e.detail(), e);
        } catch (IOException e) {
            throw FetchCommand.failureAt(url, e);
        }
    }

    private static List<NamedDigest> some(Path source, List<NamedDigest> files, String what) throws IOException {
        if (files.isEmpty()) {
            throw new IOException(source + ": holds no " + what);
        }
        return files;
    }
}
