package dev.sporf;

import static com.google.protobuf.CodedOutputStream.computeByteArraySize;
import static com.google.protobuf.CodedOutputStream.computeTagSize;
import static com.google.protobuf.CodedOutputStream.computeUInt32Size;
import static com.google.protobuf.CodedOutputStream.computeUInt32SizeNoTag;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import dev.sporf.internal.hash.FlatTree;
import dev.sporf.internal.hash.ProofWalk;
import dev.sporf.internal.hash.Sha256;
import dev.sporf.internal.hash.TreeVersion;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Encodes the signatures under one signed head. The head's fields are encoded once, and so is each
 * distinct splice, and each signature is made by changing a few bytes of the one before, so it costs
 * one allocation and no hashing. Not thread-safe.
 */
final class SignatureWriter {
    /** More than the tags, lengths and fixed-size fields of a head or a splice can take. */
    private static final int OVERHEAD = 64;

    private final FlatTree tree;
    private final TreeVersion version;
    private final byte[] headFields;
    private final Map<Integer, byte[]> splices = new HashMap<>();
    private int lastSpliceSize;
    private byte[] splice = new byte[0];

    // The latest signature, up to the end of its path.
    private byte[] draft = new byte[0];
    private int draftIndex = -1;
    private int pathAt;

    SignatureWriter(
            Scheme scheme, KeyId keyId, byte[] treeId, FlatTree tree, TreeVersion version, byte[] headSignature) {
        if (headSignature.length == 0 || headSignature.length > ParsedSignature.MAX_HEAD_SIGNATURE_BYTES) {
            throw new IllegalArgumentException("it gave a signature of " + headSignature.length + " bytes");
        }
        this.tree = tree;
        this.version = version;
        headFields = encode(OVERHEAD + headSignature.length, out -> {
            out.writeUInt32(Field.VERSION.number, ParsedSignature.VERSION);
            out.writeUInt32(Field.SCHEME.number, scheme.code);
            out.writeByteArray(Field.KEY_ID.number, keyId.toBytes());
            out.writeByteArray(Field.TREE_ID.number, treeId);
            out.writeUInt32(Field.SIZE.number, version.size());
            out.writeByteArray(Field.HEAD_SIGNATURE.number, headSignature);
        });
        splices.put(0, splice);
    }

    /** The signature of the leaf at {@code index}, with a splice unless {@code spliceSize} is 0. */
    byte[] write(int index, byte[] salt, int spliceSize) {
        if (spliceSize != lastSpliceSize) {
            splice = splices.computeIfAbsent(spliceSize, this::spliceFields);
            lastSpliceSize = spliceSize;
        }
        boolean isNext = index == draftIndex + 1
                && draft.length > 0
                && computeUInt32SizeNoTag(index) == computeUInt32SizeNoTag(draftIndex);
        if (!isNext || !version.advanceInclusionProof(index, draft, pathAt)) {
            startDraft(index, salt);
        }
        draftIndex = index;
        CodedOutputStream out = CodedOutputStream.newInstance(draft, headFields.length, pathAt - headFields.length);
        try {
            out.writeUInt32(Field.INDEX.number, index);
            out.writeByteArray(Field.SALT.number, salt);
            out.writeTag(Field.PATH.number, WireFormat.WIRETYPE_LENGTH_DELIMITED);
            out.writeUInt32NoTag(draft.length - pathAt);
        } catch (IOException e) {
            throw new AssertionError("the array has room", e);
        }
        byte[] signature = Arrays.copyOf(draft, draft.length + splice.length);
        System.arraycopy(splice, 0, signature, draft.length, splice.length);
        return signature;
    }

    private void startDraft(int index, byte[] salt) {
        int pathLength = Sha256.BYTES * ProofWalk.inclusionLength(version.size(), index);
        pathAt = headFields.length
                + computeUInt32Size(Field.INDEX.number, index)
                + computeByteArraySize(Field.SALT.number, salt)
                + computeTagSize(Field.PATH.number)
                + computeUInt32SizeNoTag(pathLength);
        draft = Arrays.copyOf(headFields, pathAt + pathLength);
        version.writeInclusionProof(index, draft, pathAt);
    }

    private byte[] spliceFields(int spliceSize) {
        byte[] proof = version.consistencyProof(spliceSize);
        return encode(OVERHEAD + proof.length, out -> {
            out.writeUInt32(Field.SPLICE_SIZE.number, spliceSize);
            out.writeByteArray(
                    Field.SPLICE_ROOT.number, tree.version(spliceSize).root());
            out.writeByteArray(Field.SPLICE_PROOF.number, proof);
        });
    }

    private static byte[] encode(int maxLength, Fields fields) {
        byte[] buffer = new byte[maxLength];
        CodedOutputStream out = CodedOutputStream.newInstance(buffer);
        try {
            fields.writeTo(out);
        } catch (IOException e) {
            throw new AssertionError("the array has room", e);
        }
        return Arrays.copyOf(buffer, out.getTotalBytesWritten());
    }

    private interface Fields {
        void writeTo(CodedOutputStream out) throws IOException;
    }
}
