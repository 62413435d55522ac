package dev.sporf.timeserver;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.HashMap;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** {@code bin/timeserver}: each setting is an option. */
final class Main {
    private static final int BAD_USAGE = 2;

    private Main() {}

    static CommandLine commandLine() {
        CommandSpec spec = CommandSpec.create().name("timeserver");
        spec.usageMessage()
                .description("Quotes its clock. Only --tpm is required; docs/operating/operations.md has the rest.");
        spec.addOption(OptionSpec.builder("-h", "--help").usageHelp(true).build());
        for (String name : TimeServer.SETTINGS) {
            spec.addOption(OptionSpec.builder("--" + name)
                    .type(String.class)
                    .paramLabel("VALUE")
                    .build());
        }
        return new CommandLine(spec).setExpandAtFiles(false);
    }

    public static void main(String[] args) {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "warn");
        try {
            CommandLine.ParseResult parsed = commandLine().parseArgs(args);
            if (CommandLine.printHelpIfRequested(parsed)) {
                return;
            }
            Map<String, String> settings = new HashMap<>();
            parsed.matchedOptions()
                    .forEach(option -> settings.put(option.longestName().substring(2), option.getValue()));
            TimeServer server = TimeServer.start(settings);
            Runtime.getRuntime().addShutdownHook(new Thread(server::close));
            System.out.println("ready: " + server.uri());
        } catch (CommandLine.ParameterException | IllegalArgumentException | IOException e) {
            System.err.println("timeserver: " + describe(e));
            System.exit(BAD_USAGE);
        }
    }

    /** The commonest file errors have only the path as their message, and the cause in their class's name. */
    static String describe(Exception failure) {
        return failure instanceof FileSystemException e && e.getReason() == null
                ? "cannot use " + e.getMessage() + " (" + e.getClass().getSimpleName() + ")"
                : String.valueOf(failure.getMessage());
    }
}
