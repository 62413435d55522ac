package dev.sporf.internal.hash;

import static dev.sporf.internal.hash.Sha256.BYTES;

/**
 * Remembers recent parents, so that the paths of one batch, in any order, hash each node about once.
 *
 * <p>An entry is a fact about SHA-256, and is used only when both children match in full. Hostile
 * input can therefore displace entries but never change a result, and every byte of every path
 * still counts. The table has a fixed size, 384 KiB. Not thread-safe.
 */
public final class CachingNodeHasher extends NodeHasher {
    private static final int SLOTS = 1 << 12;
    private static final int SLOT_BYTES = 3 * BYTES;

    /** Each slot is a left child, a right child and their parent. */
    private final byte[] table = new byte[SLOTS * SLOT_BYTES];

    /**
     * Other bits of each slot's children, or 0 while it is empty. These stay in the processor's cache
     * when the table does not, so a miss never waits for memory.
     */
    private final byte[] tags = new byte[SLOTS];

    /** Creates a hasher with an empty table. */
    public CachingNodeHasher() {}

    @Override
    public void parent(byte[] left, int leftAt, byte[] right, int rightAt, byte[] out, int outAt) {
        long bits = Sha256.word(left, leftAt) ^ Sha256.word(right, rightAt + Long.BYTES);
        int slot = (int) bits & (SLOTS - 1);
        byte tag = (byte) (bits >>> Integer.SIZE | 1);
        int at = slot * SLOT_BYTES;
        if (tags[slot] == tag
                && Sha256.equal(table, at, left, leftAt)
                && Sha256.equal(table, at + BYTES, right, rightAt)) {
            Sha256.copy(table, at + 2 * BYTES, out, outAt);
            return;
        }
        tags[slot] = 0;
        Sha256.copy(left, leftAt, table, at);
        Sha256.copy(right, rightAt, table, at + BYTES);
        super.parent(left, leftAt, right, rightAt, out, outAt);
        Sha256.copy(out, outAt, table, at + 2 * BYTES);
        tags[slot] = tag;
    }
}
