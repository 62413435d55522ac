package dev.sporf.attest.internal.wire;

import java.util.regex.Pattern;

/** The last segment of an {@code X-Attest-URL}: what a client presents for a follow-up proof. Prints as it is sent. */
public sealed interface Ticket {
    int MAX_LENGTH = 128;

    /** For a response. Only its server knows what {@code position} means. */
    record Response(Run run, String position, byte[] salt) implements Ticket {
        private static final Pattern POSITION = Pattern.compile("[A-Za-z0-9_-]{1,32}");

        @Override
        public String toString() {
            return run + "." + position + "." + Bytes.base64url(salt);
        }
    }

    /** For a static file, in the current epoch of any node. */
    record File(Id leaf) implements Ticket {
        @Override
        public String toString() {
            return "s." + leaf;
        }
    }

    static Ticket parse(String text) {
        if (text.length() > MAX_LENGTH) {
            throw new FormatException("the ticket is longer than " + MAX_LENGTH + " characters");
        }
        String[] parts = text.split("\\.", -1);
        if (parts.length == 2 && parts[0].equals("s")) {
            return new File(Id.parse(parts[1], Bytes.HASH_LENGTH, "the ticket's leaf"));
        }
        if (parts.length != 5 || !Response.POSITION.matcher(parts[3]).matches()) {
            throw new FormatException("the ticket is not node.boot.run.position.salt");
        }
        Run run = new Run(
                Id.parse(parts[0], Id.NODE_LENGTH, "the ticket's node"),
                Id.parse(parts[1], Id.BOOT_LENGTH, "the ticket's boot"),
                Id.parse(parts[2], Id.RUN_LENGTH, "the ticket's run"));
        return new Response(run, parts[3], Bytes.fromBase64url(parts[4], Leaves.SALT_LENGTH, "the ticket's salt"));
    }
}
