package dev.sporf.internal.hash;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

class PathCacheTest {
    private final NodeHasher plain = new NodeHasher();
    private final Counting forAnyOrder = new Counting();
    private final Counting forTheNext = new Counting();
    private final PathCache cache = new PathCache(forAnyOrder, forTheNext);

    private static final class Counting extends NodeHasher {
        int hashes;

        @Override
        public void parent(byte[] left, int leftAt, byte[] right, int rightAt, byte[] out, int outAt) {
            hashes++;
            super.parent(left, leftAt, right, rightAt, out, outAt);
        }
    }

    @Test
    void consecutiveLeavesHashEachNodeOnce() {
        TreeVersion tree = tree(128);
        for (int index = 0; index < 128; index++) {
            assertSameRoot(128, index, leaf(index), tree.inclusionProof(index));
        }
        assertThat(forAnyOrder.hashes).as("the first leaf's path").isEqualTo(7);
        assertThat(forAnyOrder.hashes + forTheNext.hashes).isEqualTo(127);
    }

    @Test
    void afterAnyPathAChangedHashOrIndexStillCounts() {
        for (int size = 1; size <= 11; size++) {
            TreeVersion tree = tree(size);
            for (int pair = 0; pair < size * size; pair++) {
                int first = pair / size;
                int second = pair % size;
                byte[] path = tree.inclusionProof(second);
                for (int at = 0; at <= path.length; at += Sha256.BYTES) {
                    assertSameRoot(size, first, leaf(first), tree.inclusionProof(first));
                    assertSameRoot(size, second, leaf(second), changed(path, at));
                }
                assertSameRoot(size, first, leaf(first), tree.inclusionProof(first));
                assertSameRoot(size, second, changed(leaf(second), 0), path);
                if (ProofWalk.inclusionLength(size, first) == ProofWalk.inclusionLength(size, second)) {
                    assertSameRoot(size, first, leaf(first), tree.inclusionProof(first));
                    assertSameRoot(size, first, leaf(second), path);
                }
            }
        }
    }

    private void assertSameRoot(int size, int index, byte[] leaf, byte[] path) {
        byte[] cached = leaf.clone();
        cache.climb(size, index, cached, path, 0);
        ProofWalk.climb(plain, size, index, leaf, path, 0);
        assertThat(cached).isEqualTo(leaf);
    }

    /** Past the end, nothing changes. */
    private static byte[] changed(byte[] bytes, int at) {
        byte[] copy = Arrays.copyOf(bytes, bytes.length + 1);
        copy[at]++;
        return Arrays.copyOf(copy, bytes.length);
    }

    private static TreeVersion tree(int size) {
        FlatTree tree = new FlatTree(size);
        tree.append(size, PathCacheTest::leaf, 0);
        return tree.version(size);
    }

    private static byte[] leaf(int index) {
        return Sha256.hash(new byte[] {(byte) index});
    }
}
