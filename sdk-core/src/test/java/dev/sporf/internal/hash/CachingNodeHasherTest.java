package dev.sporf.internal.hash;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CachingNodeHasherTest {
    private final NodeHasher caching = new CachingNodeHasher();

    @Test
    void anEmptySlotIsNotTakenForZeroHashes() {
        assertSameParent(new byte[64]);
    }

    @Test
    void childrenThatDifferInAnyOneByteNeverShareAnEntry() {
        byte[] children = new byte[64];
        for (int i = 0; i < children.length; i++) {
            assertSameParent(children);
            assertSameParent(children);
            children[i]++;
        }
        assertSameParent(children);
    }

    /** The result overwrites the left child, as it does in a walk. */
    private void assertSameParent(byte[] children) {
        byte[] cached = children.clone();
        byte[] plain = children.clone();
        caching.parent(cached, 0, cached, 32, cached, 0);
        new NodeHasher().parent(plain, 0, plain, 32, plain, 0);
        assertThat(cached).isEqualTo(plain);
    }
}
