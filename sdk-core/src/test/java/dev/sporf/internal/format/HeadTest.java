package dev.sporf.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.KeyRing;
import dev.sporf.RemoteKey;
import dev.sporf.Scheme;
import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import dev.sporf.VerificationException;
import dev.sporf.Verifier;
import dev.sporf.tree.MerkleTree;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds {@link Head} to the layouts that the queue writes and the verifier reads. */
class HeadTest {
    private static final String CONTEXT = "größe";

    private final SigningKey key = SigningKey.generate();
    private final byte[] keyId = key.verifyingKey().id().toBytes();

    private byte[] headOf(Scheme scheme) {
        CompletableFuture<byte[]> seen = new CompletableFuture<>();
        SigningKey spy = RemoteKey.builder(key.verifyingKey(), data -> {
                    seen.complete(data);
                    return key.sign(data);
                })
                .build();
        try (SignQueue queue = SignQueue.builder(spy, CONTEXT).scheme(scheme).build()) {
            queue.submit(new byte[1]).join();
        }
        return seen.join();
    }

    @ParameterizedTest
    @EnumSource
    void readsAQueuesHead(Scheme scheme) {
        Head head = Head.parse(headOf(scheme));
        assertThat(head.context()).isEqualTo(CONTEXT);
        assertThat(head.keyId()).isEqualTo(keyId);
        assertThat(head.size()).isEqualTo(1);
    }

    @Test
    void writesSignaturesThatVerify() throws VerificationException {
        byte[] salt = new byte[16];
        MerkleTree tree = new MerkleTree();
        for (int i = 0; i < 131; i++) {
            tree.append(MessageLeaves.hash(salt, 0, new byte[i]));
        }
        Head head = new Head(Head.MERKLE, keyId, CONTEXT, new byte[16], tree.size(), tree.root());
        byte[] signed = key.sign(head.toBytes()).join();
        Verifier verifier = Verifier.of(KeyRing.of(key.verifyingKey()), CONTEXT);
        for (int i : new int[] {0, 127, 130}) {
            byte[] signature = head.signature(signed, i, salt, tree.inclusionProof(i));
            assertThat(verifier.verify(new byte[i], signature)).isEqualTo(key.verifyingKey());
            assertThatThrownBy(() -> verifier.verify(new byte[i + 1], signature))
                    .isInstanceOf(VerificationException.class);
        }
    }

    @Test
    void refusesEveryOtherLength() {
        byte[] head = headOf(Scheme.MERKLE);
        for (int length = 0; length < head.length + 8; length++) {
            byte[] other = Arrays.copyOf(head, length);
            if (length != head.length) {
                assertThatThrownBy(() -> Head.parse(other)).hasMessageStartingWith("not a head");
            }
        }
    }

    @Test
    void aMutantIsRefusedOrIsExactlyWhatItsFieldsSay() {
        byte[] head = headOf(Scheme.MERKLE);
        Random random = new Random(1);
        int refused = 0;
        for (int i = 0; i < 20_000; i++) {
            byte[] mutant = head.clone();
            mutant[random.nextInt(mutant.length)] = (byte) random.nextInt();
            try {
                Head parsed = Head.parse(mutant);
                assertThat(parsed.toBytes()).isEqualTo(mutant);
                assertThat(parsed.size()).isBetween(1, 1 << 24);
                assertThat(parsed.scheme()).isBetween(1, 3);
            } catch (IllegalArgumentException e) {
                refused++;
            }
        }
        assertThat(refused).isBetween(2_000, 10_000);
    }
}
