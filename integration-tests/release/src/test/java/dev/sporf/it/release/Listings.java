package dev.sporf.it.release;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** The listings in api-baseline/, and the page that indexes them. */
final class Listings {
    static final String REFERENCE = Checkout.read("docs/reference/api.md");

    private Listings() {}

    static String lines(String prefix, List<String> names) {
        return names.stream().sorted().map(name -> prefix + name + "\n").collect(joining());
    }

    /** The one row of the reference's tables whose first cell starts with {@code words}, linked or not. */
    static String row(String words) {
        List<String> rows = REFERENCE
                .lines()
                .filter(line -> line.startsWith("| " + words) || line.startsWith("| [" + words))
                .toList();
        assertThat(rows).as("rows of docs/reference/api.md for " + words).hasSize(1);
        return rows.get(0);
    }

    /** The refusal of an unknown setting lists the known ones. */
    static List<String> settingsNamedBy(ThrowingCallable start) {
        Throwable refusal = catchThrowable(start);
        assertThat(refusal).hasMessageContaining("these are: ");
        return List.of(refusal.getMessage().replaceFirst(".*these are: ", "").split(", ", -1));
    }

    static void assertListed(String name, String actual) throws IOException {
        Path today = Files.createDirectories(Checkout.ROOT.resolve("integration-tests/release/target/api-baseline"))
                .resolve(name + ".txt");
        Files.writeString(today, actual);
        assertThat(today)
                .as("A line may be added, by copying this file to api-baseline/. One that goes or changes breaks users")
                .hasSameTextualContentAs(Checkout.ROOT.resolve("api-baseline/" + name + ".txt"));
    }
}
