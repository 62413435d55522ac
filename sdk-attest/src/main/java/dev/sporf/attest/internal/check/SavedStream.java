package dev.sporf.attest.internal.check;

import static dev.sporf.attest.internal.wire.Bytes.HASH_LENGTH;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.attest.internal.stream.Chunk;
import dev.sporf.attest.internal.stream.Frontier;
import dev.sporf.attest.internal.stream.StreamKey;
import dev.sporf.attest.internal.wire.ByteReader;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.internal.codec.Json;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An evidence file's member {@code stream}: a run of chunks, and the rest of their tree.
 *
 * @param received the latest value, or empty
 * @param chunks as {@link #pack} writes them. As objects, small ones would take several times the room
 */
public record SavedStream(long size, long first, String received, byte[] chunks, byte[] before, byte[] after) {
    /** {@code later} are the leaves between the run and the end of a tree of that size. */
    public static SavedStream of(Frontier before, byte[] chunks, List<byte[]> later, long size, String received) {
        ByteWriter after = new ByteWriter();
        Iterator<byte[]> leaves = later.iterator();
        for (long at = size - later.size(); at < size; at += subtreeAt(at, size)) {
            Frontier subtree = Frontier.EMPTY;
            while (subtree.size() < subtreeAt(at, size)) {
                subtree = subtree.append(leaves.next());
            }
            after.bytes(subtree.root());
        }
        return new SavedStream(size, before.size(), received, chunks, before.subtrees(), after.toBytes());
    }

    public static byte[] pack(Chunk chunk) {
        return new ByteWriter()
                .bytes(chunk.salt())
                .u64(chunk.time())
                .u8(chunk.end() ? 1 : 0)
                .u32(chunk.bytes().length)
                .bytes(chunk.bytes())
                .toBytes();
    }

    static SavedStream parse(Json stream) {
        stream.only("size", "first", "received", "chunks", "before", "after");
        byte[] chunks = stream.get("chunks").base64();
        stream.get("chunks")
                .require(
                        chunks.length > 0 && chunks.length <= EvidenceFile.MAX_BODY_BYTES,
                        "is empty, or larger than 64 MiB");
        return new SavedStream(
                stream.get("size").integer(1, Json.MAX_INTEGER),
                stream.get("first").integer(0, Json.MAX_INTEGER),
                stream.find("received").map(Json::text).orElse(""),
                chunks,
                stream.get("before").base64(),
                stream.get("after").base64());
    }

    void write(ObjectNode out) {
        out.put("size", size).put("first", first);
        if (!received.isEmpty()) {
            out.put("received", received);
        }
        out.put("chunks", chunks).put("before", before).put("after", after);
    }

    /** The run's bytes. Like the methods below, it throws a {@code FormatException} if a part does not parse. */
    public byte[] body() {
        ByteWriter body = new ByteWriter();
        run().forEach(chunk -> body.bytes(chunk.bytes()));
        return body.toBytes();
    }

    /** The number of the run's last chunk. */
    public long last() {
        return first + run().count() - 1;
    }

    /** What the verdict lists as uncovered, unless the run is the whole stream. */
    Optional<String> uncovered() {
        boolean isWhole = first == 0
                && run().reduce((earlier, later) -> later).orElseThrow().end();
        return isWhole ? Optional.empty() : Optional.of("response body outside chunks " + first + " to " + last());
    }

    Frontier tree() {
        Frontier tree = extend(Frontier.EMPTY, first, before);
        for (Iterator<Chunk> run = run().iterator(); run.hasNext(); ) {
            tree = tree.append(run.next().leaf());
        }
        return extend(tree, size, after);
    }

    private static Frontier extend(Frontier start, long size, byte[] subtrees) {
        ByteReader in = new ByteReader(subtrees, "the stream's list of subtrees");
        Frontier tree = start;
        while (tree.size() < size) {
            tree = tree.append(in.bytes(HASH_LENGTH), subtreeAt(tree.size(), size));
        }
        if (tree.size() > size) {
            throw in.fault("follows more chunks than the stream's size");
        }
        in.end();
        return tree;
    }

    /** The leaves of the largest perfect subtree that starts at {@code at} and ends by {@code size}. */
    private static long subtreeAt(long at, long size) {
        return Long.lowestOneBit(at | Long.highestOneBit(size - at));
    }

    private Stream<Chunk> run() {
        ByteReader in = new ByteReader(chunks, "the stream's run of chunks");
        return Stream.iterate(
                        Optional.of(unpack(in)),
                        Optional::isPresent,
                        unused -> in.remaining() == 0 ? Optional.empty() : Optional.of(unpack(in)))
                .map(Optional::orElseThrow);
    }

    private static Chunk unpack(ByteReader in) {
        byte[] salt = in.bytes(StreamKey.MAC_LENGTH);
        long time = in.u64();
        int end = in.u8();
        if (end > 1) {
            throw in.fault("has an end that is neither 0 nor 1");
        }
        return new Chunk(salt, time, end == 1, in.bytes(in.u32()));
    }
}
