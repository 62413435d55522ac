package dev.sporf.prover.internal.server;

import dev.sporf.prover.internal.signing.Engine;
import dev.sporf.prover.internal.signing.Keys;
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

    Keys keys(Engine engine, boolean precompute) {
        return switch (this) {
            case SPORF -> Keys.rotating(engine, precompute, System::nanoTime);
            case SPORF_ONE_TIME -> Keys.oneTime(engine, precompute, System::nanoTime);
            case SPORK -> Keys.none();
        };
    }
}
