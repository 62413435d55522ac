package dev.sporf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Arrays;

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

    /** Standard output as text. */
    String out() {
        return new String(bytes, UTF_8);
    }
}
