package dev.sporf.it.release;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.Collection;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Helps to list what the code offers, in the form of {@link Baseline}. */
final class Listings {
    private static final String LIST_FOLLOWS = ".*(these are:|its members are) ";

    private Listings() {}

    static String lines(String prefix, Collection<String> names) {
        return names.stream().sorted().map(name -> prefix + name + "\n").collect(joining());
    }

    /** The refusal of an unknown setting lists the known ones. */
    static List<String> settingsNamedBy(ThrowingCallable start) {
        Throwable refusal = catchThrowable(start);
        assertThat(refusal).hasMessageFindingMatch(LIST_FOLLOWS);
        return List.of(refusal.getMessage().replaceFirst(LIST_FOLLOWS, "").split(", ", -1));
    }
}
