package dev.sporf;

import dev.sporf.internal.keys.NamePatterns;
import dev.sporf.internal.keys.Pem;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A key ring that follows a file, which also says what each key is trusted for.
 *
 * <pre>{@code
 * KeyRingFile ring = KeyRingFile.load(Path.of("trusted.keys"));
 * Inbox.builder(ring, ring::speaksFor, "chat", seen);
 * VerifyingConsumer.builder(ring, ring::maySign, handler);
 * }</pre>
 *
 * <p>A question reads the file again if the last reading is a second old, so no answer is staler than
 * that, and there is no thread to close. While the file is broken or missing, the last good ring stays
 * in force; that is logged as a warning, and {@link #problem} reports it. Thread-safe.
 */
public final class KeyRingFile implements KeyRing {
    private static final System.Logger LOG = System.getLogger(KeyRingFile.class.getName());
    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int MAX_BYTES = 4 * 1024 * 1024;

    /** Where a key is in its life. */
    public enum Status {
        /** It is in use. */
        ACTIVE,
        /** It signs no more, and what it signed still verifies. A signature has no date, so this is not enforced. */
        RETIRED,
        /** It may be stolen, and nothing that it signed verifies. */
        REVOKED
    }

    private final Path file;
    private final LongSupplier nanoTime;
    private volatile Map<KeyId, Entry> entries = Map.of();
    private volatile long readAt;

    // Guarded by this. The content is that of the last reading, good or bad, and null if it failed.
    private byte @Nullable [] content;
    private @Nullable IOException problem;

    KeyRingFile(Path file, LongSupplier nanoTime) throws IOException {
        this.file = file;
        this.nanoTime = nanoTime;
        reload();
    }

    /**
     * Reads a key-ring file of up to 4 MiB.
     *
     * @throws IOException if it cannot be read or is not valid; the message names the line
     */
    public static KeyRingFile load(Path file) throws IOException {
        return new KeyRingFile(file, System::nanoTime);
    }

    @Override
    public Optional<VerifyingKey> find(KeyId id) {
        Entry entry = trusted(id);
        return entry == null ? Optional.empty() : Optional.of(entry.key);
    }

    @Override
    public boolean isRevoked(KeyId id) {
        Entry entry = current().get(id);
        return entry != null && entry.status == Status.REVOKED;
    }

    /** Returns whether {@code key} is trusted for this sender. The method fits a {@code SenderTrust}. */
    public boolean speaksFor(VerifyingKey key, String sender) {
        Entry entry = trusted(key.id());
        return entry != null && entry.senders.match(sender);
    }

    /** Returns whether {@code key} is trusted for this Kafka topic. The method fits a {@code TopicTrust}. */
    public boolean maySign(VerifyingKey key, String topic) {
        Entry entry = trusted(key.id());
        return entry != null && entry.topics.match(topic);
    }

    /** Returns the keys of the ring that is in force, revoked ones too, in the file's order. */
    public List<Entry> entries() {
        return List.copyOf(current().values());
    }

    /** Returns why the file as it stands is not in force, for a health check. */
    public synchronized Optional<IOException> problem() {
        refreshIfStale();
        return Optional.ofNullable(problem);
    }

    /**
     * Reads the file now.
     *
     * @throws IOException if it cannot be read or is not valid; the last good ring stays in force
     */
    public synchronized void reload() throws IOException {
        byte[] previous = content;
        content = null;
        try {
            content = read();
            if (!Arrays.equals(content, previous)) {
                entries = KeyRingParser.parse(file, content);
                problem = null;
                LOG.log(Level.DEBUG, "{0}: {1} keys", file, entries.size());
            }
        } catch (IOException e) {
            problem = e;
        } catch (RuntimeException | Error e) {
            content = null; // Not in force, so the next question must try again.
            throw e;
        }
        readAt = nanoTime.getAsLong();
        if (problem != null) {
            throw problem;
        }
    }

    private byte[] read() throws IOException {
        // A pipe would be empty at the second reading, or block every verifier.
        if (Files.readAttributes(file, BasicFileAttributes.class).isOther()) {
            throw new IOException(file + ": a key ring must be a regular file");
        }
        return Pem.readBytes(file, MAX_BYTES, "a key ring");
    }

    private @Nullable Entry trusted(KeyId id) {
        Entry entry = current().get(id);
        return entry == null || entry.status == Status.REVOKED ? null : entry;
    }

    private Map<KeyId, Entry> current() {
        if (isStale()) {
            refreshIfStale();
        }
        return entries;
    }

    private boolean isStale() {
        return nanoTime.getAsLong() - readAt >= FRESH_NANOS;
    }

    private synchronized void refreshIfStale() {
        if (!isStale()) {
            return;
        }
        String reported = String.valueOf(problem);
        try {
            reload();
        } catch (IOException e) {
            if (!e.toString().equals(reported)) {
                LOG.log(Level.WARNING, "the last good key ring stays in force: {0}", e.toString());
            }
        }
    }

    /** One key of the file. Immutable. */
    public static final class Entry {
        private final String name;
        private final VerifyingKey key;
        private final Status status;
        private final NamePatterns senders;
        private final NamePatterns topics;

        Entry(String name, VerifyingKey key, Status status, NamePatterns senders, NamePatterns topics) {
            this.name = name;
            this.key = key;
            this.status = status;
            this.senders = senders;
            this.topics = topics;
        }

        /** Returns the name between the brackets, which is for people. */
        public String name() {
            return name;
        }

        /** Returns the public key. */
        public VerifyingKey key() {
            return key;
        }

        /** Returns whether the key is active, retired or revoked. */
        public Status status() {
            return status;
        }

        @Override
        public String toString() {
            return name + " (" + key + ", " + status + ")";
        }
    }
}
