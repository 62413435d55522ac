package dev.sporf.attest.internal.policy;

import dev.sporf.attest.internal.log.LogEntry;
import org.jspecify.annotations.Nullable;

/**
 * Something that a policy entry does not approve. Prints as one line that is safe to show.
 *
 * @param path the file to blame, if there is one, not yet escaped
 */
public record Finding(@Nullable String path, String problem) {
    static Finding unlisted(LogEntry entry) {
        return new Finding(entry.path(), "is not in the policy (" + entry.algorithm() + ":" + entry.digestHex() + ")");
    }

    @Override
    public String toString() {
        return path == null ? Printable.of(problem) : Printable.of(path) + " " + Printable.of(problem);
    }
}
