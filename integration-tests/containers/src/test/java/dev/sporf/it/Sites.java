package dev.sporf.it;

import dev.sporf.servlet.SporfFilter;
import jakarta.servlet.ServletContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A base for tests that each start sites of their own. */
abstract class Sites {
    @TempDir
    Path scratch;

    private final List<TestSite> started = new ArrayList<>();

    TestSite start(Map<String, String> settings) throws Exception {
        return start(settings, SporfFilter::register);
    }

    TestSite start(Map<String, String> settings, BiFunction<ServletContext, Map<String, String>, SporfFilter> install)
            throws Exception {
        return stopLater(new TestSite(scratch, settings, false, install));
    }

    TestSite stopLater(TestSite site) {
        started.add(site);
        return site;
    }

    @AfterEach
    void stopAll() throws Exception {
        for (TestSite site : started) {
            site.stop();
        }
    }
}
