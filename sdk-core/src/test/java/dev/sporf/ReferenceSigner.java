package dev.sporf;

import static dev.sporf.tree.NaiveTree.concat;
import static dev.sporf.tree.NaiveTree.sha256;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.tree.NaiveTree;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A deterministic signer of one tree that follows docs/formats/messages.md and shares no code with
 * the library. It will sign anything and alter any field, which makes it the tests' forger too.
 */
final class ReferenceSigner {
    private final ReferenceKey key;
    private final String context;
    private final int scheme;
    private final byte[] treeId;
    private final List<byte[]> messages = new ArrayList<>();
    private final List<byte[]> leaves = new ArrayList<>();
    private final Map<Integer, byte[]> headSignatures = new HashMap<>();

    ReferenceSigner(String keyName, String context, int scheme, String treeName) {
        this(ReferenceKey.ed25519(keyName), context, scheme, treeName);
    }

    ReferenceSigner(ReferenceKey key, String context, int scheme, String treeName) {
        this.key = key;
        this.context = context;
        this.scheme = scheme;
        this.treeId = Arrays.copyOf(sha256(treeName.getBytes(UTF_8)), 16);
    }

    static byte[] spki(String keyName) {
        return ReferenceKey.ed25519(keyName).spki();
    }

    byte[] keyId() {
        return Arrays.copyOf(sha256(key.spki()), 16);
    }

    ReferenceSigner add(byte[] message) {
        leaves.add(sha256(new byte[1], salt(messages.size()), message));
        messages.add(message);
        return this;
    }

    /** Adds numbered messages until the tree has {@code size} leaves. */
    ReferenceSigner growTo(int size, String text) {
        while (messages.size() < size) {
            add((text + " " + messages.size()).getBytes(UTF_8));
        }
        return this;
    }

    private byte[] salt(int index) {
        return Arrays.copyOf(sha256(treeId, ByteBuffer.allocate(4).putInt(index).array()), 16);
    }

    byte[] head(int size) {
        byte[] name = context.getBytes(UTF_8);
        return concat(
                "sporf-head".getBytes(UTF_8),
                new byte[] {1, (byte) scheme},
                keyId(),
                new byte[] {(byte) name.length},
                name,
                treeId,
                ByteBuffer.allocate(8).putLong(size).array(),
                NaiveTree.root(leaves.subList(0, size)));
    }

    /** The message at {@code index} under the head of {@code size}, with a splice unless {@code spliceSize} is 0. */
    Draft sign(int index, int size, int spliceSize) {
        List<byte[]> tree = leaves.subList(0, size);
        Draft draft = new Draft(messages.get(index), Map.of())
                .with(1, 1)
                .with(2, scheme)
                .with(3, keyId())
                .with(4, treeId)
                .with(5, size)
                .with(6, headSignatures.computeIfAbsent(size, this::signHead))
                .with(7, index)
                .with(8, salt(index))
                .with(9, NaiveTree.path(index, tree));
        return spliceSize == 0
                ? draft
                : draft.with(10, spliceSize)
                        .with(11, NaiveTree.root(tree.subList(0, spliceSize)))
                        .with(12, NaiveTree.consistency(spliceSize, tree));
    }

    private byte[] signHead(int size) {
        return key.sign(head(size));
    }

    /** A message and the fields of its signature, each a Long or a byte array. */
    record Draft(byte[] message, Map<Integer, Object> fields) {
        Draft with(int field, long value) {
            return set(field, value);
        }

        Draft with(int field, byte[] value) {
            return set(field, value);
        }

        private Draft set(int field, Object value) {
            Map<Integer, Object> changed = new TreeMap<>(fields);
            changed.put(field, value);
            return new Draft(message, changed);
        }

        Draft without(Integer... numbers) {
            Map<Integer, Object> changed = new TreeMap<>(fields);
            changed.keySet().removeAll(List.of(numbers));
            return new Draft(message, changed);
        }

        /** Changes one bit in the last byte of a field. */
        Draft damage(int field) {
            return damage(field, bytes(field).length - 1);
        }

        Draft damage(int field, int at) {
            return with(field, NaiveTree.flip(bytes(field), at));
        }

        Draft saying(String text) {
            return new Draft(text.getBytes(UTF_8), fields);
        }

        byte[] bytes(int field) {
            return (byte[]) fields.get(field);
        }

        byte[] encode(int field) {
            return fields.get(field) instanceof byte[] value
                    ? concat(varint(field * 8L + 2), varint(value.length), value)
                    : concat(varint(field * 8L), varint((Long) fields.get(field)));
        }

        byte[] signature() {
            return concat(fields.keySet().stream().map(this::encode).toArray(byte[][]::new));
        }

        Signed signed() {
            return new Signed(message, signature());
        }

        private static byte[] varint(long value) {
            var out = new ByteArrayOutputStream();
            for (; (value & ~0x7fL) != 0; value >>>= 7) {
                out.write((int) (value & 0x7f) | 0x80);
            }
            out.write((int) value);
            return out.toByteArray();
        }
    }
}
