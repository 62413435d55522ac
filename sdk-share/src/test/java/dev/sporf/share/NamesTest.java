package dev.sporf.share;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.share.ShareException.Reason;
import dev.sporf.share.internal.http.Link;
import dev.sporf.share.internal.wire.Call;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Manifest;
import dev.sporf.share.internal.wire.Op;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class NamesTest extends Rig {
    @Test
    void noNameLeavesTheFolder() throws Exception {
        Path secret = Files.write(dir.resolve("secret"), content);
        Files.write(shared.resolve(".hidden"), content);
        Files.createDirectory(shared.resolve("sub"));
        Files.createSymbolicLink(shared.resolve("link"), secret);
        Files.createSymbolicLink(shared.resolve("up"), dir);
        Files.createSymbolicLink(shared.resolve("alias"), shared.resolve("data"));
        publish(Mode.I);
        ByteWriter nonce = new ByteWriter().bytes(new byte[32]);
        List<String> names = List.of(
                "../secret",
                "sub/../../secret",
                "%2e%2e/secret",
                "..%2fsecret",
                "%2e%2e%2fsecret",
                "%252e%252e/secret",
                "..%5csecret",
                "..;/secret",
                "%c0%ae%c0%ae/secret",
                secret.toUri().getRawPath(),
                "data%00",
                "data/",
                "link",
                "up/secret",
                "up/shared/data",
                "alias",
                ".hidden",
                "sub",
                "",
                "absent",
                "x".repeat(1025));
        for (String name : names) {
            Link link = new Link(TRANSPORT, origin.url("/share/" + name), id(originKey), null);
            assertThatThrownBy(
                            () -> link.call(
                                    Op.OFFER,
                                    new ByteWriter().bytes(nonce.toBytes()).text("/share/" + name),
                                    0),
                            "%s",
                            name)
                    .hasMessageMatching(".* answered 40[045].*");
            assertFails(() -> ((Origin) origin.servlet).prepare(name), Reason.NOT_FOUND, "no such object");
        }
    }

    @Test
    void aFileThatBecomesALinkIsGone() throws Exception {
        publish(Mode.I);
        origin.meddle(Op.LEAVES, (call, honest) -> {
            Files.createSymbolicLink(shared.resolve("data"), Files.move(shared.resolve("data"), dir.resolve("moved")));
            return honest;
        });
        assertFails(() -> get(alice), Reason.NOT_FOUND, "no such object");
    }

    @Test
    void foldersAndSpacesAreFine() throws Exception {
        Files.write(Files.createDirectory(shared.resolve("a b")).resolve("c+d;e#.txt"), content);
        publish(Mode.I);
        url = origin.url("/share/a%20b/c+d%3Be%23.txt");
        assertThat(get(alice).size()).isEqualTo(SIZE);
    }

    @Test
    void oneSharedFileHasNoNeighbours() throws Exception {
        Files.write(shared.resolve("neighbour"), content);
        publish(Origin.builder(originKey, shared.resolve("data")));
        get(alice);
        url = origin.url("/share/neighbour");
        assertFails(() -> get(alice), Reason.NOT_FOUND, "no such object");
    }

    @Test
    void anOversizedCallAndAnOversizedObjectAreRefused() throws Exception {
        publish(Mode.I);
        assertFails(() -> TRANSPORT.post(url, new byte[Call.MAX_BYTES + 1], 0), Failure.Code.MALFORMED, "at most");
        try (RandomAccessFile sparse =
                new RandomAccessFile(shared.resolve("data").toFile(), "rw")) {
            sparse.setLength((long) BLOCK * Manifest.MAX_BLOCKS + 1);
        }
        assertFails(() -> get(alice), Reason.NOT_FOUND, "use larger ones");
    }
}
