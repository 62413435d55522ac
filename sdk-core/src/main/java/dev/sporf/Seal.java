package dev.sporf;

import dev.sporf.internal.hash.BytesKey;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A head with one claimed signature of it, and the messages that wait to learn whether that is
 * good. A copy of a genuine head with other signature bytes is another seal, with its own fate.
 */
final class Seal {
    enum State {
        UNCHECKED,
        /** The signature is good, or a later head vouched for this one. */
        AUTHENTIC,
        FORGED,
        /** Its messages were all refused before it was checked. */
        ABANDONED
    }

    /** The head, then the signature. */
    final BytesKey id;

    final BytesKey head;
    final KeyId keyId;

    /** Seals are numbered in order of arrival. */
    final long serial;

    State state = State.UNCHECKED;

    private @Nullable Unverified first;
    private @Nullable Unverified last;

    Seal(BytesKey head, byte[] signature, KeyId keyId, long serial) {
        this.id = BytesKey.concat(head.array(), signature);
        this.head = head;
        this.keyId = keyId;
        this.serial = serial;
    }

    /** One public-key operation. It reads only what is immutable, so it needs no lock. */
    boolean check(VerifyingKey key) {
        return key.accepts(head.array(), Arrays.copyOfRange(id.array(), head.array().length, id.array().length));
    }

    @Nullable
    Unverified firstWaiting() {
        return first;
    }

    void add(Unverified message) {
        message.previous = last;
        if (last == null) {
            first = message;
        } else {
            last.next = message;
        }
        last = message;
    }

    void remove(Unverified message) {
        if (message.previous == null) {
            first = message.next;
        } else {
            message.previous.next = message.next;
        }
        if (message.next == null) {
            last = message.previous;
        } else {
            message.next.previous = message.previous;
        }
        message.previous = null;
        message.next = null;
    }
}
