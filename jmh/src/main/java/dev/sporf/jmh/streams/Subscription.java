package dev.sporf.jmh.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.attest.VerifiedStream;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;

/** A client's end of one stream. */
interface Subscription {
    /** Waits for an event, and returns the {@link System#nanoTime} of its writing. Throws at the end. */
    long next() throws IOException;

    /** Waits until all that has been read is attested, if this stream has proofs. */
    default void awaitAttested() throws IOException {}

    /** Reads the stream's end, which must come next. One that was cut off throws. */
    default void awaitEnd() throws IOException {
        try {
            next();
        } catch (EOFException end) {
            return;
        }
        throw new IOException("a stream had more events than were sent");
    }

    static Subscription verifying(VerifiedStream stream) {
        return new Subscription() {
            @Override
            public long next() throws IOException {
                return Long.parseLong(
                        stream.nextEvent().orElseThrow(EOFException::new).data());
            }

            @Override
            public void awaitAttested() throws IOException {
                stream.awaitAttested();
            }
        };
    }

    static Subscription plain(InputStream body) {
        BufferedReader lines = new BufferedReader(new InputStreamReader(body, UTF_8), 256);
        String field = "data: ";
        return () -> {
            for (String line; (line = lines.readLine()) != null; ) {
                if (line.startsWith(field)) {
                    return Long.parseLong(line.substring(field.length()));
                }
            }
            throw new EOFException();
        };
    }
}
