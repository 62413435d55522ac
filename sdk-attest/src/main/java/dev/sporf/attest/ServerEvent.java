package dev.sporf.attest;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A server-sent event from a {@link VerifiedStream}. It holds what its own evidence needs. Thread-safe. */
public final class ServerEvent {
    private final String type;
    private final String data;
    private final String id;
    private final @Nullable Duration retry;
    private final StreamBody body;
    private final PieceRun run;

    ServerEvent(String type, String data, String id, @Nullable Duration retry, StreamBody body, PieceRun run) {
        this.type = type;
        this.data = data;
        this.id = id;
        this.retry = retry;
        this.body = body;
        this.run = run;
    }

    /** Its {@code event} field, or "message". */
    public String type() {
        return type;
    }

    /** Its {@code data} lines, with a line feed between them. */
    public String data() {
        return data;
    }

    /** The latest {@code id} of the stream, or empty. Send it as {@code Last-Event-ID} to go on from here. */
    public String id() {
        return id;
    }

    /** The latest {@code retry} of the stream: how long to wait before connecting again. */
    public Optional<Duration> retry() {
        return Optional.ofNullable(retry);
    }

    /** Whether it is {@link Level#ATTESTED} by now, and with it all that came before. */
    public boolean isAttested() {
        return body.isAttested(run.last());
    }

    /** As {@link VerifiedStream#awaitAttested}, up to this event. */
    public Verdict awaitAttested() throws IOException {
        return body.awaitAttested(run.last());
    }

    /**
     * As {@link ResponseProof#evidence(byte[])}, for the chunks that hold this event. The file shows no other event,
     * unless the response was not streamed and is saved whole.
     */
    public byte[] evidence() throws IOException {
        return evidence(Disclosure.DEFAULT);
    }

    /** As {@link #evidence()}, with the caller's choice of what to withhold. */
    public byte[] evidence(Disclosure disclosure) throws IOException {
        return body.evidence(run, disclosure);
    }
}
