package dev.sporf.cli;

import dev.sporf.attest.Disclosure;
import dev.sporf.attest.Level;
import dev.sporf.attest.VerifiedStream;
import dev.sporf.internal.files.WholeFiles;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What {@code sporf fetch --stream} does with an open stream. */
final class StreamPrinter {
    private final VerifiedStream stream;
    private final PrintWriter err;
    private final @Nullable Path evidence;
    private final Disclosure disclosure;
    private final AtomicLong printed = new AtomicLong();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();

    StreamPrinter(VerifiedStream stream, PrintWriter err, @Nullable Path evidence, Disclosure disclosure) {
        this.stream = stream;
        this.err = err;
        this.evidence = evidence;
        this.disclosure = disclosure;
    }

    /** Prints to the end, saves the evidence, and says how far the stream is attested, also if it fails. */
    void printTo(PrintStream out) throws IOException {
        if (evidence != null) {
            stream.keepEvidence();
        }
        // Many streams end only when the user stops the program.
        Thread onStop = new Thread(this::stopEarly);
        Runtime.getRuntime().addShutdownHook(onStop);
        try {
            byte[] buffer = new byte[64 << 10];
            for (int count; (count = stream.body().read(buffer)) >= 0; ) {
                out.write(buffer, 0, count);
                // This flushes too.
                Sporf.requireWritten(out);
                printed.addAndGet(count);
            }
            save();
        } finally {
            try {
                Runtime.getRuntime().removeShutdownHook(onStop);
                report();
            } catch (IllegalStateException stopping) {
                // The hook needs the stream and the HTTP client, which this thread would go on to end.
                stopped.join();
            }
        }
    }

    private void stopEarly() {
        try {
            if (printed.get() > 0) {
                save();
            }
        } catch (IOException e) {
            err.println(Failures.oneLine("sporf: no evidence was saved: " + e.getMessage()));
        } finally {
            report();
            stopped.complete(null);
        }
    }

    private synchronized void save() throws IOException {
        if (evidence != null && stream.verdict().level() != Level.FAILED) {
            WholeFiles.replace(evidence, stream.evidence(disclosure));
        }
    }

    private void report() {
        long total = printed.get();
        err.println(Math.min(stream.attestedBytes(), total) + " of the " + total + " bytes printed are attested");
        err.flush();
    }
}
