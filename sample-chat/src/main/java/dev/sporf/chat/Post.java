package dev.sporf.chat;

import java.util.regex.Pattern;

/** What a user wants to say. The sample has no accounts: a name is whatever the user typed. Immutable. */
public record Post(String user, String text) {
    private static final Pattern NAME = Pattern.compile("[^@\\p{Cc}\\p{Cs}]{1,32}");
    private static final int MAX_TEXT = 2000;

    /** Throws a {@link Refusal} for a name or a text outside the limits. */
    public Post {
        user = user.strip();
        if (!NAME.matcher(user).matches()) {
            throw new Refusal(400, "a name has 1 to 32 characters, with no @ and no control character");
        }
        if (text.isBlank() || text.length() > MAX_TEXT) {
            throw new Refusal(400, "a message has 1 to " + MAX_TEXT + " characters");
        }
    }
}
