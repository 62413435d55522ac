package dev.sporf.prover.internal.ledger;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** The expiring key-value store that a farm shares. It is trusted for nothing. Every read has a short deadline. */
interface SharedStore extends AutoCloseable {
    /** Sets all the keys in one transaction. */
    void put(Map<String, byte[]> values, Duration lifetime) throws IOException;

    /** Sets a key whose value only ever grows, sending just the end that the store lacks, or all if it holds junk. */
    void extend(String key, byte[] whole, Duration lifetime) throws IOException;

    /** Adds to the end of a value, and returns its length. If the connection breaks, the bytes may be added twice. */
    long append(String key, byte[] more, Duration lifetime) throws IOException;

    /** What a value has of the bytes between two offsets, for {@code from < to}. */
    byte[] range(String key, int from, int to) throws IOException;

    /** Fetches little more than {@code maxBytes}, and throws a FormatException if the value is longer. */
    Optional<byte[]> get(String key, int maxBytes) throws IOException;

    @Override
    void close();
}
