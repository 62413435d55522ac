package dev.sporf.prover.internal.files;

import static dev.sporf.prover.internal.files.ServedFiles.MAX_FIELD_SETS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Exchange;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ServedFilesTest {
    private static final byte[] ONE = "one".getBytes(UTF_8);
    private static final StaticFile A = file("/a", ONE, 0);
    private static final StaticFile B = file("/b", ONE, 0);

    private final AtomicInteger demands = new AtomicInteger();
    private final ServedFiles files = new ServedFiles("https://shop.example", demands::incrementAndGet);

    @BeforeEach
    void list() {
        files.list(List.of(A, B));
        demands.set(0);
    }

    @Test
    void fieldsThatDifferEachTimeCostAFewQuotesAndEvictNothing() {
        FileTree tree = files.tree();
        byte[] genuine = enter(A, "usual");

        IntStream.range(0, 1000).parallel().forEach(nonce -> enter(A, "nonce " + nonce));

        assertThat(files.tree()).isSameAs(tree);
        assertThat(tree.size()).isEqualTo(MAX_FIELD_SETS);
        assertThat(enter(A, "one more")).isNull();
        assertThat(enter(A, "usual")).isEqualTo(genuine);
        assertThat(demands).hasValue(MAX_FIELD_SETS);
        assertThat(enter(B, "usual")).isNotNull();
    }

    @Test
    void onlyAChangeToAServedFileStartsANewTree() {
        List<StaticFile> many =
                IntStream.range(0, 100_000).mapToObj(i -> file("/" + i, ONE, 0)).toList();
        files.list(many);
        FileTree tree = files.tree();
        List<byte[]> leaves =
                many.stream().skip(1).map(file -> enter(file, "usual")).toList();

        files.list(many.subList(1, many.size()));
        assertThat(files.tree()).isSameAs(tree);

        files.list(many.subList(2, many.size()));
        assertThat(leaves.stream().filter(leaf -> !files.tree().has(leaf))).containsExactly(leaves.get(0));
    }

    @Test
    void aFileThatChangesLosesItsLeavesAndGetsNoMore() {
        byte[] old = enter(A, "usual");
        StaticFile changed = file("/a", "two".getBytes(UTF_8), 0);

        files.list(List.of(changed, B));

        assertThat(files.tree().has(old)).isFalse();
        assertThat(enter(A, "usual")).isNull();
        assertThat(enter(changed, "usual")).isNotNull();
    }

    @Test
    void theSameBytesWrittenAgainKeepTheirLeaves() {
        byte[] leaf = enter(A, "usual");
        StaticFile rewritten = file("/a", ONE, 1);

        files.list(List.of(rewritten));

        assertThat(files.tree().has(leaf)).isTrue();
        assertThat(enter(rewritten, "usual")).isEqualTo(leaf);
        assertThat(files.tree().size()).isOne();
    }

    @Test
    void onlyA200ToAGetWithNoBodyIsAFile() {
        Exchange get = exchange("GET", "/a", 200, "");

        assertThat(files.fileOf(get, A.sha256())).isSameAs(A);
        assertThat(List.of(
                        get.withReceived(Exchange.LATE),
                        exchange("POST", "/a", 200, ""),
                        exchange("GET", "/a", 404, "")))
                .allMatch(other -> files.fileOf(other, A.sha256()) == null);
    }

    static StaticFile file(String urlPath, byte[] bytes, long modified) {
        var version = new StaticFile.Version(bytes.length, FileTime.fromMillis(modified), null);
        return new StaticFile(Path.of("unread"), version, urlPath, Bytes.sha256(bytes));
    }

    private byte[] enter(StaticFile file, String fields) {
        return files.enter(file, exchange("GET", file.urlPath(), 200, fields));
    }

    private static Exchange exchange(String method, String path, int status, String fields) {
        return new Exchange(method, "https", "shop.example", path, null, null, null, status, null, fields);
    }
}
