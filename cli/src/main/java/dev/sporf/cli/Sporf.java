package dev.sporf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.internal.program.Exit;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ScopeType;

/**
 * The entry point. A subcommand prints results to {@code spec.commandLine().getOut()}, or raw bytes
 * to {@link #stdout}, and fails by throwing: {@link Failures} words the message and picks the status.
 */
@Command(
        name = "sporf",
        description = "Signs and verifies messages, and checks what software a server runs.",
        footer = "%nExit status: 0 verified, 1 rejected, 2 bad usage, unreadable input or any other failure.",
        mixinStandardHelpOptions = true,
        versionProvider = Sporf.Version.class,
        scope = ScopeType.INHERIT)
public final class Sporf {
    private static final List<Class<?>> COMMANDS = List.of(
            KeygenCommand.class,
            SignCommand.class,
            VerifyCommand.class,
            FetchCommand.class,
            ProxyCommand.class,
            PolicyCommand.class,
            InspectCommand.class,
            QuoteCommand.class,
            LogCommand.class,
            DoctorCommand.class,
            HostCommand.class,
            EnrollCommand.class,
            KafkaCommand.class,
            ShareCommand.class,
            CommandLine.HelpCommand.class);

    private static final String UNWRITTEN = "cannot write to standard output";

    private final PrintStream stdout;

    private Sporf(PrintStream stdout) {
        this.stdout = stdout;
    }

    /** Runs one command and exits with its status. */
    public static void main(String[] args) {
        Exit.with("sporf", () -> {
            int status = run(System.out, System.err, args);
            endHttpClients();
            return status;
        });
    }

    /** The JVM's exit waits 0.3 s for a thread that is in a system call, and Java 17's client cannot be closed. */
    private static void endHttpClients() {
        Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().endsWith("-SelectorManager"))
                .forEach(Thread::interrupt);
    }

    static int run(PrintStream out, PrintStream err, String... args) {
        CommandLine command = commandLine(out, args.length == 0 ? "" : args[0])
                .setOut(new PrintWriter(new OutputStreamWriter(out, UTF_8), true))
                .setErr(new PrintWriter(new OutputStreamWriter(err, UTF_8), true))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setExitCodeExceptionMapper(failure -> Failures.UNUSABLE)
                .setParameterExceptionHandler((e, unused) -> Failures.usage(e))
                .setExecutionExceptionHandler((e, failed, unused) -> Failures.report(failed, e));
        int status = command.execute(args);
        command.getOut().flush();
        if (status == 0 && out.checkError()) {
            status = Failures.report(command, new IOException(UNWRITTEN));
        }
        command.getErr().flush();
        return status;
    }

    /** Has the subcommand of that name alone, or else all. To read the options of all takes longer than most commands run. */
    private static CommandLine commandLine(PrintStream out, String name) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(type -> type != CommandLine.HelpCommand.class)
                .filter(type -> type.getAnnotation(Command.class).name().equals(name))
                .toList();
        CommandLine command = new CommandLine(new Sporf(out));
        (named.isEmpty() ? COMMANDS : named).forEach(command::addSubcommand);
        return command;
    }

    /** Standard output as bytes, for the subcommand that {@code spec} describes. */
    static PrintStream stdout(CommandSpec spec) {
        return ((Sporf) spec.root().userObject()).stdout;
    }

    static void requireWritten(PrintStream out) throws IOException {
        if (out.checkError()) {
            throw new IOException(UNWRITTEN);
        }
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"sporf " + Sporf.class.getPackage().getImplementationVersion()};
        }
    }
}
