package dev.sporf.attest.internal.server;

import dev.sporf.attest.internal.signing.Keys;
import java.util.Locale;

/** How responses are signed before their quote. */
public enum Mode {
    SPORF,
    SPORF_ONE_TIME,
    SPORK;

    /** The name in settings. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    Keys keys(boolean precompute) {
        return switch (this) {
            case SPORF -> Keys.rotating(precompute, System::nanoTime);
            case SPORF_ONE_TIME -> Keys.oneTime(precompute, System::nanoTime);
            case SPORK -> Keys.none();
        };
    }
}
