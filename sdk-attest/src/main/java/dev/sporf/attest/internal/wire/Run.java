package dev.sporf.attest.internal.wire;

import dev.sporf.internal.codec.ByteWriter;

/** One start of one server: its attestation key, the machine's boot, and a random id. */
public record Run(Id node, Id boot, Id id) {
    static Run read(ByteReader in) {
        return new Run(
                Id.of(in.bytes(Id.NODE_LENGTH)), Id.of(in.bytes(Id.BOOT_LENGTH)), Id.of(in.bytes(Id.RUN_LENGTH)));
    }

    void write(ByteWriter out) {
        out.bytes(node.bytes()).bytes(boot.bytes()).bytes(id.bytes());
    }

    /** As a ticket spells it. */
    @Override
    public String toString() {
        return node + "." + boot + "." + id;
    }
}
