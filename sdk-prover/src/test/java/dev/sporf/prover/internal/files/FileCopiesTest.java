package dev.sporf.prover.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Leaves;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Test;

class FileCopiesTest {
    private static final byte[] FILE = "the file".getBytes(UTF_8);
    private static final byte[] OTHER = "the filE".getBytes(UTF_8);

    private final FileCopies copies = new FileCopies();

    @Test
    void theDigestIsAlwaysThatOfTheBody() {
        FileTree tree = tree("/a", FILE);
        byte[] buffer = new byte[100];
        for (byte[] body : List.of(FILE, FILE, OTHER, FILE, OTHER)) {
            System.arraycopy(body, 0, buffer, 0, body.length);
            assertThat(copies.digestOf(tree, "/a", buffer, body.length)).isEqualTo(Bytes.sha256(body));
        }
        assertThat(copies.digestOf(tree("/a", buffer), "/a", buffer, 100)).isEqualTo(Bytes.sha256(buffer));
    }

    @Test
    void onlyTheFileItselfIsKeptAndOnlyOnce() {
        FileTree tree = tree("/a", FILE);
        assertThat(copies.digestOf(tree, "/b", FILE, FILE.length)).isNull();
        assertThat(copies.digestOf(tree, "/a", FILE, FILE.length - 1)).isNull();
        copies.digestOf(tree, "/a", OTHER, OTHER.length);
        assertThat(copies.weight()).isZero();

        copies.digestOf(tree, "/a", FILE, FILE.length);
        int once = copies.weight();
        copies.digestOf(tree, "/a", FILE, FILE.length);
        assertThat(copies.weight()).isEqualTo(once).isGreaterThan(FILE.length);
    }

    @Test
    void memoryIsBounded() {
        byte[] tooLarge = new byte[FileCopies.LARGEST + 1];
        assertThat(copies.digestOf(tree("/a", tooLarge), "/a", tooLarge, tooLarge.length))
                .isNull();

        byte[] large = new byte[FileCopies.LARGEST];
        for (int i = 0; i <= FileCopies.BUDGET / large.length; i++) {
            copies.digestOf(tree("/" + i, large), "/" + i, large, large.length);
            assertThat(copies.weight()).isBetween(large.length, FileCopies.BUDGET);
        }
    }

    private static FileTree tree(String path, byte[] bytes) {
        var version = new StaticFile.Version(bytes.length, FileTime.fromMillis(0), null);
        byte[] leaf = Leaves.file("https://shop.example", path, "text/plain", Bytes.sha256(bytes));
        return new FileTree(
                List.of(new StaticFile(Path.of("unread"), version, "https://shop.example", path, "text/plain", leaf)));
    }
}
