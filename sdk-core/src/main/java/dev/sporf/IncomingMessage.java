package dev.sporf;

/**
 * A message to verify, with its callbacks. Exactly one callback is called for each submission. It
 * runs on the thread that does the queue's work, so it should be quick and must not wait for the
 * queue; a closed queue's refusal runs on the submitting thread. What it throws is logged.
 */
public interface IncomingMessage {
    /** Returns the signed bytes. They are read only during {@code submit}. */
    byte[] message();

    /** Returns the signature. It is read only during {@code submit}. */
    byte[] signature();

    /** Receives the key that signed the message. */
    void verified(VerifyingKey author);

    /** Receives the reason that the message was not accepted. */
    void rejected(VerificationException failure);
}
