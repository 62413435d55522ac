package dev.sporf.attest.internal.check;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A request's body, as the client sent it. */
public interface SentBody {
    /** The whole body's length, or -1 if that is not declared and the client has not come to its end. */
    long length();

    /** The {@code BodyHash} of the first {@code length} bytes; null if fewer were sent. */
    byte @Nullable [] hashOf(long length) throws Rejection;

    /** The salt of that hash. */
    byte[] salt();

    /** As much of the first block as was sent. */
    byte[] start();

    /** Reads the body from its start. It may fail, or give other bytes than were sent. */
    InputStream readAgain() throws IOException;
}
