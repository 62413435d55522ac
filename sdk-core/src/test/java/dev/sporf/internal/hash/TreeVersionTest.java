package dev.sporf.internal.hash;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TreeVersionTest {
    @Test
    void anAdvancedPathIsTheNextLeafsAndARefusedOneIsUntouched() {
        FlatTree tree = new FlatTree(1);
        int advanced = 0;
        for (int size = 1; size <= 70; size++) {
            tree.append(Sha256.hash(new byte[size]));
            TreeVersion version = tree.version(size);
            for (int index = 1; index < size; index++) {
                byte[] path = version.inclusionProof(index - 1);
                boolean moved = version.advanceInclusionProof(index, path, 0);
                assertThat(path).isEqualTo(version.inclusionProof(moved ? index : index - 1));
                advanced += moved ? 1 : 0;
            }
        }
        assertThat(advanced).isGreaterThan(2000);
    }

    @Test
    void leavesAppendedTogetherGiveTheSameTree() {
        FlatTree single = new FlatTree(1);
        FlatTree together = new FlatTree(1);
        for (int count = 1; count <= 20; count++) {
            int first = single.size();
            together.append(count, i -> Sha256.hash(new byte[first + i]), 0);
            for (int i = 0; i < count; i++) {
                single.append(Sha256.hash(new byte[first + i]));
            }
            TreeVersion version = together.version(first + count);
            assertThat(version.root()).isEqualTo(single.version(first + count).root());
            assertThat(version.inclusionProof(first))
                    .isEqualTo(single.version(first + count).inclusionProof(first));
        }
    }
}
