package dev.sporf.attest.internal.policy;

import dev.sporf.internal.codec.Printable;
import org.jspecify.annotations.Nullable;

/**
 * Something that a policy entry does not approve. Prints as one line that is safe to show.
 *
 * @param path the file to blame, if there is one, not yet escaped
 */
public record Finding(@Nullable String path, String problem) {
    public static Finding unlisted(String path, Digest digest) {
        return new Finding(path, "is not in the policy (" + digest + ")");
    }

    @Override
    public String toString() {
        return path == null ? Printable.of(problem) : Printable.of(path) + " " + Printable.of(problem);
    }
}
