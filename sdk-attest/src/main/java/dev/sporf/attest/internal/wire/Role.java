package dev.sporf.attest.internal.wire;

import java.util.Locale;

/** What a node vouches for. A key that is trusted in one role says nothing in the other. */
public enum Role {
    WEB(1),
    TIME(2);

    final int code;

    Role(int code) {
        this.code = code;
    }

    /** The name in policies and certificates. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
