package dev.sporf.messaging;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.SignatureInfo;
import dev.sporf.VerificationException;
import dev.sporf.VerificationException.Reason;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A message with its sender, channel, sequence number, time and signature. <b>Its fields are only
 * claims until an {@link Inbox} delivers it.</b> Two are equal if their bytes are. Immutable.
 */
public final class Envelope {
    /** The length of the longest payload: 16 MiB. */
    public static final int MAX_PAYLOAD_BYTES = 1 << 24;

    /** The greatest sequence number or time: the last integer that JavaScript holds exactly. */
    static final long MAX_NUMBER = (1L << 53) - 1;

    private static final byte[] LABEL = "sporf-envelope".getBytes(US_ASCII);
    private static final int VERSION = 2;
    private static final int SEQUENCE_AT = LABEL.length + 1;
    private static final int TIME_AT = SEQUENCE_AT + Long.BYTES;
    private static final int ORIGIN_AT = TIME_AT + Long.BYTES;
    private static final int RUN_AT = ORIGIN_AT + Integer.BYTES;
    private static final int FIXED_BYTES = RUN_AT + Long.BYTES + 2 * Short.BYTES + Integer.BYTES;

    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private final StreamId stream;
    private final int payloadLength;
    final byte[] signedBytes;
    final byte[] signature;

    /** Keeps both arrays. */
    Envelope(StreamId stream, byte[] signedBytes, int payloadLength, byte[] signature) {
        this.stream = stream;
        this.signedBytes = signedBytes;
        this.payloadLength = payloadLength;
        this.signature = signature;
    }

    /**
     * The signature context of an application's envelopes. It is a reserved one, so no public
     * {@code SignQueue} can be led to sign bytes that pass for an envelope.
     */
    static String signatureContext(String context) {
        String prefix = "sporf/channel/";
        int length = context.getBytes(UTF_8).length;
        if (length == 0 || length > 255 - prefix.length()) {
            throw new IllegalArgumentException("a channel context has 1 to 241 bytes of UTF-8, not " + length);
        }
        return prefix + context;
    }

    /** Lays out the bytes to sign. */
    static byte[] encode(StreamId stream, Run.Id run, long sequence, long millis, byte[] payload) {
        byte[] sender = stream.sender().getBytes(UTF_8);
        byte[] channel = stream.channel().getBytes(UTF_8);
        int payloadAt = FIXED_BYTES + sender.length + channel.length;
        // An array that is copied into at once need not be cleared first.
        byte[] bytes = new byte[payloadAt + payload.length];
        System.arraycopy(payload, 0, bytes, payloadAt, payload.length);
        return ByteBuffer.wrap(bytes)
                .put(LABEL)
                .put((byte) VERSION)
                .putLong(inRange("sequence number", sequence, 1, MAX_NUMBER))
                .putLong(inRange("time", millis, 0, MAX_NUMBER))
                .putInt(run.origin())
                .putLong(run.run())
                .putShort((short) sender.length)
                .put(sender)
                .putShort((short) channel.length)
                .put(channel)
                .putInt(payload.length)
                .array();
    }

    /**
     * Reads what {@link #toBytes} wrote, without verifying it. The array is not kept.
     *
     * @throws VerificationException if it is malformed or of an unknown version
     */
    public static Envelope parse(byte[] bytes) throws VerificationException {
        try {
            return read(bytes);
        } catch (BufferUnderflowException e) {
            throw new VerificationException(Reason.MALFORMED, "malformed envelope: it is cut short", e);
        } catch (CharacterCodingException e) {
            throw new VerificationException(Reason.MALFORMED, "malformed envelope: a name is not UTF-8", e);
        } catch (IllegalArgumentException e) {
            throw new VerificationException(Reason.MALFORMED, "malformed envelope: " + e.getMessage(), e);
        }
    }

    private static Envelope read(byte[] bytes) throws VerificationException, CharacterCodingException {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (!take(in, LABEL.length).equals(ByteBuffer.wrap(LABEL))) {
            throw new IllegalArgumentException("it does not start with \"sporf-envelope\"");
        }
        int version = Byte.toUnsignedInt(in.get());
        if (version != 1 && version != VERSION) {
            throw new VerificationException(Reason.UNSUPPORTED_VERSION, "unsupported envelope version " + version);
        }
        inRange("sequence number", in.getLong(), 1, MAX_NUMBER);
        inRange("time", in.getLong(), 0, MAX_NUMBER);
        if (version != 1 && take(in, Integer.BYTES + Long.BYTES).getLong(Integer.BYTES) == 0) {
            throw new IllegalArgumentException("the run must not be 0");
        }
        StreamId stream = new StreamId(name(in), name(in));
        int payloadLength =
                (int) inRange("payload's length", Integer.toUnsignedLong(in.getInt()), 0, MAX_PAYLOAD_BYTES);
        take(in, payloadLength);
        byte[] signedBytes = Arrays.copyOf(bytes, in.position());
        byte[] signature = new byte[(int) inRange("signature's length", in.getChar(), 1, SignatureInfo.MAX_BYTES)];
        in.get(signature);
        if (in.hasRemaining()) {
            throw new IllegalArgumentException("it has trailing bytes");
        }
        return new Envelope(stream, signedBytes, payloadLength, signature);
    }

    private static String name(ByteBuffer in) throws CharacterCodingException {
        return UTF_8.newDecoder().decode(take(in, in.getChar())).toString();
    }

    private static ByteBuffer take(ByteBuffer in, int length) {
        if (length > in.remaining()) {
            throw new BufferUnderflowException();
        }
        ByteBuffer part = in.slice(in.position(), length);
        in.position(in.position() + length);
        return part;
    }

    static long inRange(String field, long value, long least, long most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(
                    "the " + field + " must be from " + least + " to " + most + ", not " + value);
        }
        return value;
    }

    /** Returns the bytes to send or store. */
    public byte[] toBytes() {
        return ByteBuffer.wrap(Arrays.copyOf(signedBytes, signedBytes.length + Short.BYTES + signature.length))
                .position(signedBytes.length)
                .putShort((short) signature.length)
                .put(signature)
                .array();
    }

    /** Returns the sender and the channel together. */
    public StreamId stream() {
        return stream;
    }

    /** Returns who sent it. */
    public String sender() {
        return stream.sender();
    }

    /** Returns where it was sent. */
    public String channel() {
        return stream.channel();
    }

    /** Returns its place, from 1, among the messages of its stream that the sender's store has counted. */
    public long sequence() {
        return (long) LONG.get(signedBytes, SEQUENCE_AT);
    }

    /**
     * Returns the random id of the outbox that sent it, or 0 for an envelope of version 1. The stream,
     * the run and the sequence number together name one message.
     */
    public long run() {
        return isVersion1() ? 0 : (long) LONG.get(signedBytes, RUN_AT);
    }

    int origin() {
        return isVersion1() ? 0 : ByteBuffer.wrap(signedBytes).getInt(ORIGIN_AT);
    }

    Run.Id runId() {
        return new Run.Id(origin(), run());
    }

    private boolean isVersion1() {
        return signedBytes[LABEL.length] == 1;
    }

    long millis() {
        return (long) LONG.get(signedBytes, TIME_AT);
    }

    /** Returns when it was sent, by the sender's clock, to the millisecond. */
    public Instant time() {
        return Instant.ofEpochMilli(millis());
    }

    /** Returns a copy of the payload. */
    public byte[] payload() {
        return Arrays.copyOfRange(signedBytes, signedBytes.length - payloadLength, signedBytes.length);
    }

    /** Returns the payload as a read-only buffer, which saves copying a large one. */
    public ByteBuffer payloadView() {
        return ByteBuffer.wrap(signedBytes)
                .slice(signedBytes.length - payloadLength, payloadLength)
                .asReadOnlyBuffer();
    }

    /** Returns a copy of the bytes that the signature covers: all the other fields. */
    public byte[] signedBytes() {
        return signedBytes.clone();
    }

    /** Returns a copy of the signature, whose context is {@code sporf/channel/} and then the outbox's. */
    public byte[] signature() {
        return signature.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Envelope envelope
                && Arrays.equals(signedBytes, envelope.signedBytes)
                && Arrays.equals(signature, envelope.signature);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(signedBytes) + Arrays.hashCode(signature);
    }

    /** Names the envelope, and leaves the payload out. */
    @Override
    public String toString() {
        return "message " + sequence() + " of " + stream;
    }
}
