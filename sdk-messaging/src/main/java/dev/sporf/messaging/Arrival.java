package dev.sporf.messaging;

/** An envelope inside an inbox, with its place in the order of arrival and its time on the inbox's clock. */
final class Arrival {
    /** About what the objects around one envelope take, if it is alone in its channel and is being verified. */
    private static final int OWN_BYTES = 1280;

    final Envelope envelope;
    final long serial;
    final long nanos;

    /** Whether the listener has heard of it. Only the working thread uses this. */
    boolean answered;

    Arrival(Envelope envelope, long serial, long nanos) {
        this.envelope = envelope;
        this.serial = serial;
        this.nanos = nanos;
    }

    /** An upper estimate of the memory that this keeps alive. */
    long weight() {
        long names = (long) envelope.sender().length() + envelope.channel().length();
        return OWN_BYTES + Character.BYTES * names + envelope.signedBytes.length + envelope.signature.length;
    }
}
