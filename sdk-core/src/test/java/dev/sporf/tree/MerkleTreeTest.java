package dev.sporf.tree;

import static dev.sporf.tree.NaiveTree.concat;
import static dev.sporf.tree.NaiveTree.flip;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MerkleTreeTest {
    private static final int LARGEST = 70;
    private static final List<byte[]> LEAVES = leaves(LARGEST);

    private static List<byte[]> leaves(int count) {
        return IntStream.range(0, count)
                .mapToObj(i ->
                        MerkleTree.leafHash(ByteBuffer.allocate(4).putInt(i).array()))
                .toList();
    }

    private static MerkleTree tree(List<byte[]> leaves) {
        MerkleTree tree = new MerkleTree();
        leaves.forEach(tree::append);
        return tree;
    }

    @Test
    void everySmallTreeMatchesTheNaiveOneNowAndLater() {
        MerkleTree growing = new MerkleTree();
        MerkleTree grown = tree(LEAVES);
        assertArrayEquals(NaiveTree.root(List.of()), growing.root());
        for (int size = 1; size <= LARGEST; size++) {
            List<byte[]> leaves = LEAVES.subList(0, size);
            assertThat(growing.append(LEAVES.get(size - 1))).isEqualTo(size - 1);
            assertArrayEquals(NaiveTree.root(leaves), growing.root());
            assertArrayEquals(growing.root(), grown.root(size));
            for (int i = 0; i < size; i++) {
                assertArrayEquals(leaves.get(i), growing.leaf(i));
                assertArrayEquals(NaiveTree.path(i, leaves), growing.inclusionProof(i));
                assertArrayEquals(growing.inclusionProof(i), grown.inclusionProof(i, size));
                assertArrayEquals(NaiveTree.consistency(i + 1, leaves), growing.consistencyProof(i + 1));
                assertArrayEquals(growing.consistencyProof(i + 1), grown.consistencyProof(i + 1, size));
            }
        }
    }

    @Test
    void everyPathHoldsAndNoAlteredOneDoes() {
        MerkleTree tree = tree(LEAVES);
        for (int size = 1; size <= LARGEST; size++) {
            byte[] root = tree.root(size);
            for (int i = 0; i < size; i++) {
                byte[] leaf = tree.leaf(i);
                byte[] path = tree.inclusionProof(i, size);
                assertTrue(Proofs.includes(root, size, i, leaf, path));
                assertFalse(Proofs.includes(flip(root, 31), size, i, leaf, path));
                assertFalse(Proofs.includes(root, size, i, flip(leaf, 0), path));
                assertFalse(Proofs.includes(root, size, i + 1L, leaf, path));
                assertFalse(Proofs.includes(root, size, i - 1L, leaf, path));
                assertFalse(Proofs.includes(root, size, i, leaf, concat(path, root)));
                for (int at = 0; at < path.length; at += 32) {
                    assertFalse(Proofs.includes(root, size, i, leaf, flip(path, at)));
                }
            }
        }
    }

    @Test
    void everyConsistencyProofHoldsAndNoAlteredOneDoes() {
        MerkleTree tree = tree(LEAVES);
        for (int size = 1; size <= LARGEST; size++) {
            byte[] root = tree.root(size);
            for (int old = 1; old <= size; old++) {
                byte[] oldRoot = tree.root(old);
                byte[] proof = tree.consistencyProof(old, size);
                assertTrue(Proofs.consistent(oldRoot, old, root, size, proof));
                assertFalse(Proofs.consistent(flip(oldRoot, 0), old, root, size, proof));
                assertFalse(Proofs.consistent(oldRoot, old, flip(root, 0), size, proof));
                assertFalse(Proofs.consistent(oldRoot, old - 1L, root, size, proof));
                assertFalse(Proofs.consistent(oldRoot, old, root, size, concat(proof, root)));
                for (int at = 0; at < proof.length; at += 32) {
                    assertFalse(Proofs.consistent(oldRoot, old, root, size, flip(proof, at)));
                }
            }
        }
    }

    @Test
    void aFinishedTreeServesManyThreads() {
        List<byte[]> leaves = leaves(5000);
        MerkleTree tree = tree(leaves);
        assertThat(IntStream.range(0, leaves.size()).parallel())
                .allMatch(
                        i -> Proofs.includes(tree.root(i + 1), i + 1L, i, leaves.get(i), tree.inclusionProof(i, i + 1))
                                && Proofs.includes(tree.root(), tree.size(), i, leaves.get(i), tree.inclusionProof(i)));
    }

    @Test
    void misuseIsRefused() {
        MerkleTree tree = tree(LEAVES.subList(0, 3));
        assertThatThrownBy(() -> tree.append(new byte[31])).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> tree.leaf(3)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> tree.inclusionProof(-1)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> tree.root(4)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> tree.consistencyProof(0)).isInstanceOf(IndexOutOfBoundsException.class);
        assertFalse(Proofs.includes(tree.root(), Long.MAX_VALUE, 0, tree.leaf(0), new byte[63 * 32]));
        assertFalse(Proofs.consistent(tree.root(), 3, tree.root(), Long.MAX_VALUE, new byte[64 * 32]));
    }
}
