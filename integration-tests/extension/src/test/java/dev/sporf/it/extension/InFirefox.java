package dev.sporf.it.extension;

import dev.sporf.it.extension.Extension.Mode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Gives all tests one Firefox with the extension, an added site for each mode, and a site that is not added. */
@ExtendWith(InFirefox.Start.class)
abstract class InFirefox {
    static Firefox firefox;
    static Extension extension;
    static Site other;

    private static final Map<Mode, Site> SITES = new EnumMap<>(Mode.class);

    static Site site(Mode mode) {
        return SITES.get(mode);
    }

    @BeforeEach
    final void startOnABlankPage() {
        firefox.open("about:blank");
        SITES.values().forEach(site -> site.wire.reset());
        other.wire.reset();
    }

    /** Waits for a failure as the mode shows it: in the toolbar and the popup, or as the page that replaces it. */
    static void fails(Mode mode, String... words) throws Exception {
        if (mode == Mode.BLOCK) {
            firefox.shows("h1", "Sporf blocked this page");
            firefox.shows("#failure", words);
        } else {
            extension.shows("failed");
            extension.inPopup(() -> firefox.shows("#failure", words));
        }
    }

    /** Before each test and not before all, so that a missing program shows as skipped tests. */
    static final class Start implements BeforeEachCallback {
        @Override
        public void beforeEach(ExtensionContext context) throws Exception {
            if (firefox != null) {
                return;
            }
            ExtensionContext.Store untilTheEnd = context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL);
            Path folder = Files.createTempDirectory(Firefox.ROOT.resolve("integration-tests/extension/target"), "run");
            firefox = new Firefox(folder);
            untilTheEnd.put(firefox, firefox);
            extension = new Extension(firefox);
            other = new Site(folder.resolve("other"), Map.of());
            untilTheEnd.put(other, other);
            for (Mode mode : Mode.values()) {
                Site site = new Site(folder.resolve(mode.name()), Map.of());
                untilTheEnd.put(site, site);
                SITES.put(mode, site);
                extension.add(site.origin, site.policy, mode);
            }
        }
    }
}
