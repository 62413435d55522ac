package dev.sporf.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The listings in api-baseline/, which hold the names that a release's user docs showed. Each of their lines must stay
 * true. Whatever they lack may come, change and go.
 *
 * <p>An indented line belongs to the last line above it that is not indented.
 */
final class Baseline {
    private static final Path NEXT = Checkout.ROOT.resolve("integration-tests/release/target/api-baseline");

    private Baseline() {}

    /** For a listing of which the manual shows every line. */
    static void assertKept(String name, String offered) throws IOException {
        assertKept(name, offered, offered);
    }

    /**
     * Fails if the baseline has a line that the code lacks, and writes the listing that the next release adds to it.
     *
     * @param offered all that the code has
     * @param shown the part of it that the manual shows
     */
    static void assertKept(String name, String offered, String shown) throws IOException {
        Files.writeString(Files.createDirectories(NEXT).resolve(name + ".txt"), shown);
        assertNoneLost(name, offered);
    }

    static void assertNoneLost(String name, String offered) throws IOException {
        Path promised = Checkout.ROOT.resolve("api-baseline/" + name + ".txt");
        assertThat(lost(Files.exists(promised) ? Files.readString(promised) : "", offered))
                .as("Lines of api-baseline/%s.txt that are gone. Such a break needs a step in CHANGELOG.md", name)
                .isEmpty();
    }

    static List<String> lost(String promised, String offered) {
        List<String> lost = withOwners(promised);
        lost.removeAll(withOwners(offered));
        return lost;
    }

    private static List<String> withOwners(String listing) {
        List<String> lines = new ArrayList<>();
        String owner = "";
        for (String line : listing.lines().toList()) {
            boolean isMember = line.startsWith(" ");
            owner = isMember ? owner : line;
            lines.add(isMember ? owner + " " + line.strip() : line);
        }
        return lines;
    }
}
