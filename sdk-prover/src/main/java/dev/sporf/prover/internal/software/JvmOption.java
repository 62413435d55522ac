package dev.sporf.prover.internal.software;

import static dev.sporf.prover.internal.software.OptionRules.AGENT;
import static dev.sporf.prover.internal.software.OptionRules.NAMED_LIBRARIES;
import static dev.sporf.prover.internal.software.OptionRules.NAMES_FILES;
import static dev.sporf.prover.internal.software.OptionRules.PUBLIC_PART;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An option that loads code or hands over control, or a variable of the environment that does, as {@code NAME=VALUE}.
 *
 * <p>The option is measured as well as its files. A policy approves a file for any use, and each JDK has a debugger among
 * its own.
 */
public final class JvmOption {
    private static final String PREFIX = "jvm:";

    /** These take their argument after a space too, and the JVM reports them with "=". */
    private static final Pattern SPACED = Pattern.compile("^(--[\\w-]+)\\s+");

    /** The JVM reports the lines of a {@code -XX:Flags} file as they are, with no {@code -XX:} in front. */
    private static final Pattern BARE_FLAG = Pattern.compile("[^-].*|-[A-CE-WYZ]\\w+", Pattern.DOTALL);

    /** A program of the JDK's own, such as jshell or the launcher of source files, runs what its arguments say. */
    private static final Pattern JDK_PROGRAM =
            Pattern.compile("(?:jdk|java|sun|com\\.sun)\\.\\S+(?<!\\.[jw]ar)(?!\\S)");

    private final String text;

    private JvmOption(String text) {
        this.text = text;
    }

    /** Those that are no mere tuning. */
    public static List<JvmOption> among(Collection<String> options) {
        return options.stream()
                .map(option -> SPACED.matcher(option).replaceFirst("$1="))
                .map(option -> option.equals("-noverify") ? "-Xverify:none" : option)
                .filter(option -> !OptionRules.isTuning(option))
                .distinct()
                .map(JvmOption::new)
                .toList();
    }

    /** The JVM reports its options alike from the command line, argument files and the three variables that hold some. */
    static List<JvmOption> ofThisJvm() {
        List<String> options = new ArrayList<>();
        for (String argument : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            options.add(BARE_FLAG.matcher(argument).matches() ? "-XX:" + argument : argument);
        }
        options.addAll(variables(System.getenv()));
        Matcher program = JDK_PROGRAM.matcher(System.getProperty("sun.java.command", ""));
        if (program.lookingAt()) {
            options.add("--module=" + program.group());
        }
        return among(options);
    }

    /** The variables that count as options. Spring Boot's launcher also reads them as {@code loader.path}. */
    public static List<String> variables(Map<String, String> environment) {
        List<String> found = new ArrayList<>();
        new TreeMap<>(environment).forEach((name, value) -> {
            String usual = name.toUpperCase(Locale.ROOT).replace('.', '_');
            if (OptionRules.VARIABLES.contains(usual) && !value.isEmpty()) {
                found.add(usual + "=" + value);
            }
        });
        return found;
    }

    public NamedDigest measure(Values values) throws IOException {
        Matcher agent = AGENT.matcher(text);
        if (agent.matches()) {
            String arguments = agent.group("arguments");
            NamedDigest bare = agent(agent.group("kind"), agent.group("file"));
            return arguments == null
                    ? bare
                    : new NamedDigest(
                            bare.name() + "=...",
                            values.secret(PREFIX + agent.group("kind"), bare.digest() + arguments));
        }
        if (OptionRules.isPublic(text)) {
            return new NamedDigest(PREFIX + text, Values.plain(PREFIX + text, ""));
        }
        Matcher shown = PUBLIC_PART.matcher(text);
        String name = PREFIX + (shown.lookingAt() ? shown.group() : "");
        return new NamedDigest(name, values.secret(name, text));
    }

    /** An agent is known by its file's digest, so it may lie anywhere, and no other file can take its place. */
    static NamedDigest agent(String kind, String file) throws IOException {
        String content = NamedDigest.sha256(Path.of(file)).toString();
        return new NamedDigest(PREFIX + kind + ":" + file, Values.plain(PREFIX + kind, content));
    }

    /** The files and folders that it names, with those that their manifests name. They need not exist. */
    public List<Path> files() {
        Matcher agent = AGENT.matcher(text);
        Matcher paths = NAMES_FILES.matcher(text);
        Matcher libraries = NAMED_LIBRARIES.matcher(text);
        Stream<Path> named = Stream.empty();
        if (agent.matches()) {
            named = Stream.of(Path.of(agent.group("file")));
        } else if (paths.matches() && OptionRules.isPublic(text)) {
            named = split(paths.group("paths"), "[," + File.pathSeparator + "]").map(Path::of);
        } else if (libraries.matches()) {
            String agentName = libraries.group("agent");
            named = split(agentName == null ? libraries.group("preloaded") : System.mapLibraryName(agentName), "[: ]")
                    .flatMap(JvmOption::findLibrary);
        }
        return ApplicationFiles.withManifests(named.toList());
    }

    private static Stream<Path> findLibrary(String name) {
        return name.contains("/")
                ? Stream.of(Path.of(name))
                : split(System.getProperty("java.library.path", ""), File.pathSeparator)
                        .map(folder -> Path.of(folder, name))
                        .filter(Files::isRegularFile);
    }

    private static Stream<String> split(String list, String separator) {
        return Pattern.compile(separator).splitAsStream(list).filter(item -> !item.isEmpty());
    }
}
