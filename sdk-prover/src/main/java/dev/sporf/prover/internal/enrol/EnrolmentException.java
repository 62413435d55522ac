package dev.sporf.prover.internal.enrol;

/** An enrolment file is well formed, and does not prove what it must. */
public final class EnrolmentException extends Exception {
    private static final long serialVersionUID = 1;

    EnrolmentException(String message) {
        super(message);
    }

    EnrolmentException(String message, Throwable cause) {
        super(message, cause);
    }
}
