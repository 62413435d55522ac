package dev.sporf;

import static com.google.protobuf.CodedOutputStream.computeTagSize;

import dev.sporf.internal.format.Field;
import dev.sporf.internal.format.Head;
import dev.sporf.internal.format.MessageLeaves;
import dev.sporf.internal.format.SignatureParts;
import dev.sporf.internal.hash.FlatTree;
import dev.sporf.internal.hash.TreeVersion;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Encodes the signatures under one signed head. The head's fields are encoded once, and so is each
 * distinct splice, and each signature is made by changing a few bytes of the one before, so it costs
 * one allocation and no hashing. Not thread-safe.
 */
final class SignatureWriter {
    private final FlatTree tree;
    private final TreeVersion version;
    private final byte[] headFields;
    private final Map<Integer, byte[]> splices = new HashMap<>();

    // The latest signature, and where its parts are.
    private byte[] draft = new byte[0];
    private int draftIndex;
    private int draftSpliceSize;
    private int saltAt;
    private int pathAt;
    private int spliceAt;

    SignatureWriter(Head head, byte[] headSignature, FlatTree tree, TreeVersion version) {
        if (headSignature.length == 0 || headSignature.length > ParsedSignature.MAX_HEAD_SIGNATURE_BYTES) {
            throw new IllegalArgumentException("it gave a signature of " + headSignature.length + " bytes");
        }
        this.tree = tree;
        this.version = version;
        headFields = SignatureParts.head(head, headSignature);
        splices.put(0, new byte[0]);
    }

    /** The signature of the leaf at {@code index}, with a splice unless {@code spliceSize} is 0. */
    byte[] write(int index, byte[] saltedLeaf, int spliceSize) {
        // Within a run of 128 indices, only the first byte of the index's varint changes.
        boolean isNext = draft.length > 0 && index == draftIndex + 1 && index % 128 != 0;
        if (isNext && version.advanceInclusionProof(index, draft, pathAt)) {
            draft[headFields.length + computeTagSize(Field.INDEX.number)]++;
            System.arraycopy(saltedLeaf, MessageLeaves.SALT_AT, draft, saltAt, MessageLeaves.SALT_BYTES);
        } else {
            startDraft(index, Arrays.copyOfRange(saltedLeaf, MessageLeaves.SALT_AT, MessageLeaves.HASH_AT));
        }
        draftIndex = index;
        if (spliceSize != draftSpliceSize) {
            setSplice(spliceSize);
        }
        return draft.clone();
    }

    private void startDraft(int index, byte[] salt) {
        byte[] path = version.inclusionProof(index);
        draft = SignatureParts.withLeaf(headFields, index, salt, path);
        saltAt = headFields.length + SignatureParts.saltOffset(index);
        spliceAt = draft.length;
        pathAt = spliceAt - path.length;
        draftSpliceSize = 0;
    }

    private void setSplice(int spliceSize) {
        byte[] splice = splices.computeIfAbsent(spliceSize, this::spliceFields);
        if (draft.length != spliceAt + splice.length) {
            draft = Arrays.copyOf(draft, spliceAt + splice.length);
        }
        System.arraycopy(splice, 0, draft, spliceAt, splice.length);
        draftSpliceSize = spliceSize;
    }

    private byte[] spliceFields(int spliceSize) {
        return SignatureParts.splice(spliceSize, tree.version(spliceSize).root(), version.consistencyProof(spliceSize));
    }
}
