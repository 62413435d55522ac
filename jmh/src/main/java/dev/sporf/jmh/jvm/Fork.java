package dev.sporf.jmh.jvm;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sporf.jmh.report.Figure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.eclipse.jetty.util.IO;

/** Runs a measurement in a new JVM, whose heap and compiled code no other suite has touched. */
public final class Fork {
    private static final String FIGURES = "figures.json";

    /** Held, or its level would be forgotten. */
    private static final Logger SPORF_LOG = Logger.getLogger("dev.sporf");

    /** Has a constructor without parameters. */
    public interface Measurement {
        List<Figure> measure(Path folder, boolean quick) throws Exception;
    }

    private Fork() {}

    /** Waits for its figures. Its folder is deleted afterwards. */
    public static List<Figure> run(Class<? extends Measurement> type, boolean quick, String... jvmOptions)
            throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("sporf-bench");
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(jvmOptions));
        command.addAll(List.of("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "--enable-native-access=ALL-UNNAMED"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Fork.class.getName()));
        command.addAll(List.of(type.getName(), folder.toString(), Boolean.toString(quick)));
        Process child = new ProcessBuilder(command).inheritIO().start();
        Runtime.getRuntime().addShutdownHook(new Thread(child::destroy));
        try {
            if (child.waitFor() != 0) {
                throw new IOException("the benchmark's JVM failed");
            }
            return List.of(new ObjectMapper().readValue(folder.resolve(FIGURES).toFile(), Figure[].class));
        } finally {
            IO.delete(folder);
        }
    }

    public static void main(String[] args) throws Exception {
        // Jetty's threads would keep a failed run alive.
        Thread.setDefaultUncaughtExceptionHandler((thread, fault) -> {
            System.err.println("bench: " + fault);
            System.exit(2);
        });
        SPORF_LOG.setLevel(Level.WARNING);
        var constructor = Class.forName(args[0]).asSubclass(Measurement.class).getDeclaredConstructor();
        constructor.setAccessible(true);
        Measurement measurement = constructor.newInstance();
        Path folder = Path.of(args[1]);
        List<Figure> figures = measurement.measure(folder, Boolean.parseBoolean(args[2]));
        new ObjectMapper().writeValue(folder.resolve(FIGURES).toFile(), figures);
    }
}
