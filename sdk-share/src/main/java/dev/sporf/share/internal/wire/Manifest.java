package dev.sporf.share.internal.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sporf.KeyId;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.internal.hash.Sha256;
import dev.sporf.share.internal.crypto.ContentCipher;
import dev.sporf.share.internal.crypto.Secrets;
import java.util.Optional;
import java.util.Set;

/**
 * What an origin says of one version of an object. Its hash is the object's id, so whatever names that
 * id is bound to the origin, the name, the mode and the content at once.
 *
 * @param mode one of {@link #MODES}
 * @param size the length of the file, before any encryption
 * @param window how many blocks may be in flight from one source
 * @param root of the tree over the stored form's blocks
 */
public record Manifest(KeyId origin, String name, String mode, long size, int blockBytes, int window, byte[] root) {
    /** The most blocks in an object. Their hashes then take 8 MiB. */
    public static final int MAX_BLOCKS = 1 << 18;

    private static final Set<String> MODES = Set.of("I", "A", "AI", "AC", "AIC", "AIP");
    private static final int MIN_BLOCK_BYTES = 1 << 10;
    private static final int MAX_BLOCK_BYTES = 4 << 20;
    private static final int MAX_WINDOW = 16;
    private static final int MAX_BYTES_IN_FLIGHT = 16 << 20;

    /** Says why blocks cannot have this shape. The limits bound a client's memory. */
    public static Optional<String> shapeProblem(int blockBytes, int window) {
        if (blockBytes < MIN_BLOCK_BYTES || blockBytes > MAX_BLOCK_BYTES) {
            return Optional.of(
                    "a block has " + MIN_BLOCK_BYTES + " to " + MAX_BLOCK_BYTES + " bytes, not " + blockBytes);
        }
        if (window < 1 || window > MAX_WINDOW || window * blockBytes > MAX_BYTES_IN_FLIGHT) {
            return Optional.of("a window has 1 to " + MAX_WINDOW + " blocks and at most " + MAX_BYTES_IN_FLIGHT
                    + " bytes, not " + window + " blocks of " + blockBytes);
        }
        return Optional.empty();
    }

    /** Whether clients of this mode must authenticate. */
    public static boolean restricts(String mode) {
        return mode.contains("A");
    }

    /** Whether objects of this mode are stored and sent encrypted. */
    public static boolean encrypts(String mode) {
        return mode.contains("C");
    }

    public static Manifest parse(byte[] bytes) throws Failure {
        In in = In.versioned("manifest", "", bytes);
        Manifest manifest = in.end(
                new Manifest(in.keyId(), in.text(), in.text(), in.u64(), in.u32(), in.u8(), in.bytes(Secrets.BYTES)));
        Optional<String> problem =
                Names.problem(manifest.name).or(() -> shapeProblem(manifest.blockBytes, manifest.window));
        if (problem.isPresent()) {
            throw in.malformed(problem.get());
        }
        in.require(MODES.contains(manifest.mode), "unknown mode");
        in.require(manifest.fits(), "more than " + MAX_BLOCKS + " blocks");
        return manifest;
    }

    public byte[] encode() {
        return new ByteWriter()
                .header("")
                .bytes(origin.toBytes())
                .text(name)
                .text(mode)
                .u64(size)
                .u32(blockBytes)
                .u8(window)
                .bytes(root)
                .toBytes();
    }

    public byte[] id() {
        return Sha256.newDigest()
                .digest(new ByteWriter()
                        .bytes("sporf/share/object\0".getBytes(US_ASCII))
                        .bytes(encode())
                        .toBytes());
    }

    public Manifest withRoot(byte[] root) {
        return new Manifest(origin, name, mode, size, blockBytes, window, root);
    }

    public boolean restricted() {
        return restricts(mode);
    }

    public boolean encrypted() {
        return encrypts(mode);
    }

    public boolean proved() {
        return mode.contains("P");
    }

    /** The length of the stored form: the bytes that the blocks hold. */
    public long storedSize() {
        return encrypted() ? ContentCipher.storedSize(size) : size;
    }

    /** Whether the object is within {@link #MAX_BLOCKS}. */
    public boolean fits() {
        return storedSize() <= (long) MAX_BLOCKS * blockBytes;
    }

    public int blocks() {
        return (int) ((storedSize() + blockBytes - 1) / blockBytes);
    }

    public long offset(int index) {
        return (long) index * blockBytes;
    }

    public int length(int index) {
        return (int) Math.min(blockBytes, storedSize() - offset(index));
    }

    /** Reads the index of one of this object's blocks. */
    public int index(In in) throws Failure {
        int index = in.u32();
        in.require(index < blocks(), "there is no block " + index);
        return index;
    }
}
