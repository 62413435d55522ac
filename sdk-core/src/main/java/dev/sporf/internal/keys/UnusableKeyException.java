package dev.sporf.internal.keys;

/** A key was understood and refused. Unlike a parser's exception, this one has a message for people. */
public final class UnusableKeyException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    public UnusableKeyException(String message) {
        super(message);
    }

    /** Returns {@code failure} if it explains itself, and otherwise an exception that says {@code message}. */
    public static IllegalArgumentException explain(Exception failure, String message) {
        return failure instanceof UnusableKeyException explained
                ? explained
                : new IllegalArgumentException(message, failure);
    }
}
