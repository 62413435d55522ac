package dev.sporf.attest.internal.live;

import java.io.IOException;

/** A body passed its limit, before or after decompression. */
final class TooLargeException extends IOException {
    private static final long serialVersionUID = 1;

    TooLargeException(long maxBytes) {
        super("the body is longer than the limit of " + maxBytes + " bytes");
    }
}
