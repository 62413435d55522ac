package dev.sporf.cli;

/** Thrown by a subcommand whose input was read and did not verify: exit status 1. */
final class Rejected extends Exception {
    private static final long serialVersionUID = 1;

    Rejected(String message) {
        super(message);
    }

    Rejected(String message, Throwable cause) {
        super(message, cause);
    }
}
