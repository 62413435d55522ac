package dev.sporf.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * One sender's messages in one channel. Immutable.
 *
 * <p>Each name has 1 to 255 bytes of UTF-8 and no control character, so it is safe in a line of a log.
 * Names are compared exactly. The order is by sender and then by channel.
 */
public record StreamId(String sender, String channel) implements Comparable<StreamId> {
    static final int MAX_NAME_BYTES = 255;

    /** Checks both names, and throws {@link IllegalArgumentException} for a bad one. */
    public StreamId {
        checkName("sender", sender);
        checkName("channel", channel);
    }

    static void checkName(String role, String name) {
        if (name.isEmpty() || name.length() > MAX_NAME_BYTES || name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
            throw new IllegalArgumentException("a " + role + " has 1 to 255 bytes of UTF-8");
        }
        for (int at = 0; at < name.length(); ) {
            int c = name.codePointAt(at);
            // Encoding turns a lone surrogate into '?', which would make two names one.
            if (Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE) {
                throw new IllegalArgumentException("a %s must not contain U+%04X".formatted(role, c));
            }
            at += Character.charCount(c);
        }
    }

    /** Also keeps a hash map quick when someone picks names whose hash codes collide. */
    @Override
    public int compareTo(StreamId other) {
        int bySender = sender.compareTo(other.sender);
        return bySender != 0 ? bySender : channel.compareTo(other.channel);
    }

    @Override
    public String toString() {
        return sender + " in " + channel;
    }
}
