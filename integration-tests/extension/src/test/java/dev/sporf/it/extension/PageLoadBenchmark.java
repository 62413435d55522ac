package dev.sporf.it.extension;

import static dev.sporf.it.extension.Firefox.eventually;

import dev.sporf.it.extension.Extension.Mode;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Times a warm page in two browsers, one with the extension, by turns, from the navigation's start to the {@code load}
 * event. It runs only when {@code -Dtest} names it.
 *
 * <p>The page is dynamic and has three scripts, two styles and five images of 10 KB each. As static files they are
 * cached, so only the extension asks for them, and gets a 304. As dynamic objects, both browsers fetch all ten.
 */
class PageLoadBenchmark {
    private static final int WARM_UP = 3;
    private static final int ROUNDS = Integer.getInteger("rounds", 7);

    @Test
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void printTheFigures(@TempDir Path folder) throws Exception {
        StringBuilder table = new StringBuilder("""
                | Objects | Mode | Without | With | Added, median | Added, range |
                |---|---|--:|--:|--:|--:|
                """);
        try (Site site = new Site(folder, Map.of());
                Firefox plain = new Firefox(folder);
                Firefox guarded = new Firefox(folder)) {
            Extension extension = new Extension(guarded);
            for (Mode mode : Mode.values()) {
                extension.add(site.origin, site.policy, mode);
                for (String objects : new String[] {"assets", "fresh"}) {
                    double[] without = new double[ROUNDS];
                    double[] with = new double[ROUNDS];
                    for (int round = -WARM_UP; round < ROUNDS; round++) {
                        String url = site.url("/gallery?folder=" + objects + "&round=" + round);
                        without[Math.max(round, 0)] = load(plain, url);
                        with[Math.max(round, 0)] = load(guarded, url);
                        extension.shows("attested");
                    }
                    table.append(row(objects.equals("assets") ? "Static files" : "Dynamic", mode, without, with));
                }
            }
        }
        System.out.print(table);
    }

    /** The pause keeps WebDriver's own work out of the load. */
    private static double load(Firefox firefox, String url) throws InterruptedException {
        firefox.run("setTimeout(() => (location = arguments[0]), 20)", url);
        Thread.sleep(500);
        String read =
                "return location.href === arguments[0] ? performance.getEntriesByType('navigation')[0].loadEventStart : 0";
        return eventually().until(() -> ((Number) firefox.run(read, url)).doubleValue(), millis -> millis > 0);
    }

    private static String row(String objects, Mode mode, double[] without, double[] with) {
        double[] added = new double[ROUNDS];
        Arrays.setAll(added, round -> with[round] - without[round]);
        Arrays.sort(added);
        return String.format(
                Locale.ROOT,
                "| %s | %s | %.0f ms | %.0f ms | %.0f ms | %.0f to %.0f |%n",
                objects,
                mode == Mode.WARN ? "Warn" : "Block",
                median(without),
                median(with),
                median(added),
                added[0],
                added[ROUNDS - 1]);
    }

    private static double median(double[] samples) {
        return Arrays.stream(samples).sorted().toArray()[samples.length / 2];
    }
}
