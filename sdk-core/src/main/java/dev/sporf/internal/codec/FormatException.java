package dev.sporf.internal.codec;

/** Input that is not in the format, or is past its limits. The message names the fault and never quotes raw input. */
public final class FormatException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public FormatException(String message) {
        super(message);
    }

    public FormatException(String message, Throwable cause) {
        super(message, cause);
    }
}
