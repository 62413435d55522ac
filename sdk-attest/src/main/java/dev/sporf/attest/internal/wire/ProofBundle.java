package dev.sporf.attest.internal.wire;

import dev.sporf.attest.internal.wire.Answer.Inclusion;
import dev.sporf.attest.internal.wire.Answer.Unproved;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.internal.hash.BytesKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The answers to a proof request. An epoch or a hash that several of them share is sent once. */
public record ProofBundle(List<Answer> answers) {
    public static final String LABEL = "sporf/proofs";
    public static final int MAX_ANSWERS = 256;
    public static final int MAX_LENGTH = 2 << 20;

    private static final int PROVED = 0;

    /** Throws a {@link FormatException} unless there is one for each of that many tickets. */
    public List<Answer> answers(int expected) {
        if (answers.size() != expected) {
            throw new FormatException("the proof has the wrong number of answers");
        }
        return answers;
    }

    public byte[] toBytes() {
        Map<BytesKey, Integer> hashes = new LinkedHashMap<>();
        Map<BytesKey, Integer> epochs = new LinkedHashMap<>();
        // Most answers hold the very same epoch, which is then written and compared only once.
        IdentityHashMap<Epoch, Integer> seen = new IdentityHashMap<>(2);
        ByteWriter tail = new ByteWriter().u16(answers.size());
        for (Answer answer : answers) {
            if (answer instanceof Inclusion proof) {
                byte[] path = proof.path();
                int epoch = seen.computeIfAbsent(proof.epoch(), first -> number(epochs, first.toBytes()));
                tail.u8(PROVED).u16(epoch).u32(proof.index());
                tail.u8(path.length / Bytes.HASH_LENGTH);
                for (int at = 0; at < path.length; at += Bytes.HASH_LENGTH) {
                    tail.u16(number(hashes, Arrays.copyOfRange(path, at, at + Bytes.HASH_LENGTH)));
                }
            } else {
                tail.u8(((Unproved) answer).code);
            }
        }
        ByteWriter out = new ByteWriter().header(LABEL).u16(hashes.size());
        hashes.keySet().forEach(hash -> out.bytes(hash.array()));
        out.u16(epochs.size());
        epochs.keySet().forEach(epoch -> out.vec16(epoch.array()));
        return out.bytes(tail.toBytes()).toBytes();
    }

    public static ProofBundle parse(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, "the proof");
        if (bytes.length > MAX_LENGTH) {
            throw in.fault("is longer than " + MAX_LENGTH + " bytes");
        }
        in.header(LABEL);
        List<byte[]> hashes = new ArrayList<>();
        for (int n = in.u16(); n > 0; n--) {
            hashes.add(in.bytes(Bytes.HASH_LENGTH));
        }
        List<Epoch> epochs = new ArrayList<>();
        for (int n = in.u16(); n > 0; n--) {
            epochs.add(Epoch.parse(in.vec16()));
        }
        int count = in.u16();
        if (count > MAX_ANSWERS) {
            throw in.fault("has more than " + MAX_ANSWERS + " answers");
        }
        List<Answer> answers = new ArrayList<>();
        while (answers.size() < count) {
            answers.add(readAnswer(in, epochs, hashes));
        }
        in.end();
        return new ProofBundle(List.copyOf(answers));
    }

    private static Answer readAnswer(ByteReader in, List<Epoch> epochs, List<byte[]> hashes) {
        int status = in.u8();
        if (status != PROVED) {
            return Arrays.stream(Unproved.values())
                    .filter(missing -> missing.code == status)
                    .findFirst()
                    .orElseThrow(() -> in.fault("has the unknown status " + status));
        }
        Epoch epoch = readReference(in, epochs);
        int index = in.u32();
        ByteWriter path = new ByteWriter();
        for (int n = in.u8(); n > 0; n--) {
            path.bytes(readReference(in, hashes));
        }
        return new Inclusion(epoch, index, path.toBytes());
    }

    private static <T> T readReference(ByteReader in, List<T> table) {
        int number = in.u16();
        if (number >= table.size()) {
            throw in.fault("refers to an epoch or a hash that it does not hold");
        }
        return table.get(number);
    }

    private static int number(Map<BytesKey, Integer> table, byte[] value) {
        return table.computeIfAbsent(new BytesKey(value), unused -> table.size());
    }
}
