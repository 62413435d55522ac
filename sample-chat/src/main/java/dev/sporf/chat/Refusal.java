package dev.sporf.chat;

/** A request that will not be carried out. The client gets the status and the message. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int status;

    /** The message is for the user. */
    public Refusal(int status, String message) {
        super(message);
        this.status = status;
    }
}
