package dev.sporf;

import org.jspecify.annotations.Nullable;

/**
 * A message to sign, with its callbacks. Exactly one callback is called for each submission. It
 * runs on the thread that does the queue's work, so it should be quick and must not wait for the
 * queue; a refusal (full or closed) runs on the submitting thread. What it throws is logged.
 */
public interface OutgoingMessage {
    /** Returns the bytes to sign. They are read only during {@code submit}. */
    byte[] message();

    /** Returns the channel to splice to, or null for the default one. It is a hint, and is not signed. */
    default @Nullable String channel() {
        return null;
    }

    /** Receives the signature, which is the receiver's to keep. */
    void signed(byte[] signature);

    /** Receives the reason that there is no signature. */
    void failed(SigningException failure);
}
