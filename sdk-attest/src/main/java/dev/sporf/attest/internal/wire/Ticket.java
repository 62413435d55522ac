package dev.sporf.attest.internal.wire;

import dev.sporf.internal.codec.FormatException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The last segment of an {@code X-Attest-URL}: what a client presents for a follow-up proof. Prints as it is sent. */
public sealed interface Ticket {
    int MAX_LENGTH = 128;

    /** The sequence number of the epoch that this is said to wait for, or 0. It is unproved, so it decides no verdict. */
    default long sequenceHint() {
        return 0;
    }

    /** For a response. Beyond the hint, only its server knows what {@code position} means. */
    record Response(Run run, String position, byte[] salt) implements Ticket {
        private static final Pattern HINT = Pattern.compile("([0-9]{1,15})-");

        @Override
        public long sequenceHint() {
            Matcher hint = HINT.matcher(position);
            return hint.lookingAt() ? Long.parseLong(hint.group(1)) : 0;
        }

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
        if (parts.length != 5) {
            throw new FormatException("the ticket is not node.boot.run.position.salt");
        }
        Run run = new Run(
                Id.parse(parts[0], Id.NODE_LENGTH, "the ticket's node"),
                Id.parse(parts[1], Id.BOOT_LENGTH, "the ticket's boot"),
                Id.parse(parts[2], Id.RUN_LENGTH, "the ticket's run"));
        return response(run, parts[3], parts[4]);
    }

    /** Parses the last two parts of a response's ticket. */
    static Response response(Run run, String position, String salt) {
        if (!Bytes.isBase64urlText(position, 1, 32)) {
            throw new FormatException("the ticket is not node.boot.run.position.salt");
        }
        return new Response(run, position, Bytes.fromBase64url(salt, Leaves.SALT_LENGTH, "the ticket's salt"));
    }
}
