package dev.sporf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The outcome of one {@code sporf} command, run in this process. */
record Run(int status, byte[] bytes, String err) {
    /** Runs a command. Arguments may be paths or numbers as well as strings. */
    static Run sporf(Object... args) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        int status = Sporf.run(
                new PrintStream(out, true, UTF_8),
                new PrintStream(err, true, UTF_8),
                Arrays.stream(args).map(String::valueOf).toArray(String[]::new));
        return new Run(status, out.toByteArray(), err.toString(UTF_8));
    }

    /** Runs a command in a JVM of its own, with all its output in {@code log}, and returns its status. */
    static int inHeap(String size, Path log, Object... args) throws IOException, InterruptedException {
        return inJvm(size, Sporf.class, args)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start()
                .waitFor();
    }

    static ProcessBuilder inJvm(String heap, Class<?> main, Object... args) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + heap,
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        Arrays.stream(args).map(String::valueOf).forEach(command::add);
        return new ProcessBuilder(command);
    }

    /** Standard output as text. */
    String out() {
        return new String(bytes, UTF_8);
    }
}
