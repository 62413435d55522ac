package dev.sporf.attest.internal.log;

import java.util.Locale;

/** A node's two measurement logs. */
public enum LogKind {
    /** The kernel's list. */
    IMA,
    /** Sporf's own list of the application's files. */
    APP;

    /** The name in policies and URLs. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
