package dev.sporf.prover.internal.ledger;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sporf.internal.codec.FormatException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The runs that have static files to answer for, one a line, since a static ticket names none. Nobody is struck off:
 * the whole list expires, and the living join again within a second.
 */
final class Roster {
    static final int MAX_RUNS = 256;

    private static final Duration LIFETIME = Duration.ofMinutes(5);
    private static final int LINE_LENGTH = 58;
    private static final Pattern RUN = Pattern.compile("[\\w-]{22}\\.[\\w-]{22}\\.[\\w-]{11}");

    private Roster() {}

    /** @throws FormatException if the store holds junk */
    static List<String> read(SharedStore store) throws IOException {
        byte[] held = store.get(StoreKeys.ROSTER, MAX_RUNS * LINE_LENGTH).orElse(new byte[0]);
        List<String> runs = new String(held, US_ASCII).lines().toList();
        if (!runs.stream().allMatch(RUN.asMatchPredicate())) {
            throw new FormatException("the roster in the store is not a list of runs");
        }
        return runs;
    }

    static void join(SharedStore store, String run) throws IOException {
        List<String> runs;
        try {
            runs = read(store);
        } catch (FormatException junk) {
            runs = List.of();
        }
        if (runs.contains(run)) {
            return;
        }
        byte[] line = (run + "\n").getBytes(US_ASCII);
        if (runs.isEmpty() || runs.size() == MAX_RUNS) {
            store.put(Map.of(StoreKeys.ROSTER, line), LIFETIME);
        } else {
            store.append(StoreKeys.ROSTER, line, LIFETIME);
        }
    }
}
