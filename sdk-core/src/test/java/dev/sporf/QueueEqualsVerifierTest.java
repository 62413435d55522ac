package dev.sporf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.ReferenceSigner.Draft;
import dev.sporf.internal.hash.BytesKey;
import dev.sporf.internal.hash.NodeHasher;
import dev.sporf.internal.hash.PathCache;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded traffic that is shuffled, thinned, duplicated, corrupted and forged, through queues of every kind. */
class QueueEqualsVerifierTest {
    private static final KeyRing KEYS = KeyRing.of(
            VerifyingKey.fromDer(ReferenceSigner.spki("alice")), VerifyingKey.fromDer(ReferenceSigner.spki("bob")));
    private static final Verifier VERIFIER = Verifier.of(KEYS, "orders");

    /** An excused message is genuine and spliced but for its head signature, so a queue may accept it. */
    private record Sent(Signed signed, boolean excused) {}

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("sporf.seeds", 60));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void inAnyOrderAmongAnyForgeries(int seed) {
        Random random = new Random(seed);
        List<Sent> traffic = traffic(random);
        VerifyQueue.Builder builder = VerifyQueue.builder(KEYS, "orders");
        if (random.nextBoolean()) {
            builder.lazy();
        }
        if (random.nextBoolean()) {
            builder.manual();
        }
        if (random.nextInt(3) == 0) {
            builder.capacity(1 + random.nextInt(20));
        }
        int threads = 1 + random.nextInt(3);
        Verification[] pending = new Verification[traffic.size()];
        VerifyQueue queue = builder.build();
        IntStream.range(0, threads)
                .mapToObj(thread -> CompletableFuture.runAsync(
                        () -> {
                            Random forces = new Random(31L * seed + thread);
                            for (int i = thread; i < pending.length; i += threads) {
                                pending[i] = traffic.get(i).signed().submitTo(queue);
                                if (forces.nextInt(12) == 0) {
                                    Signed.verdict(pending[i - threads * forces.nextInt(i / threads + 1)].force());
                                }
                            }
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
        queue.close();

        for (int i = 0; i < pending.length; i++) {
            Sent sent = traffic.get(i);
            String alone = sent.signed().verdict(VERIFIER);
            assertThat(pending[i].result()).isDone();
            assertThat(Signed.verdict(pending[i].result())).isIn(alone, sent.excused() ? "OK" : alone);
        }
        VerifyQueue.Stats stats = queue.stats();
        assertThat(stats.verified() + stats.rejected()).isEqualTo(pending.length);
        assertThat(stats.pendingBytes()).isZero();
        assertThat(stats.publicKeyOperations()).isLessThanOrEqualTo(distinctSeals(traffic));
    }

    private static List<Sent> traffic(Random random) {
        List<Sent> traffic = new ArrayList<>();
        for (String key : List.of("alice", "bob", "mallory")) {
            // All share one tree id, which must not confuse the queue.
            int scheme = key.equals("alice") ? 3 : 1 + random.nextInt(3);
            for (Draft draft : genuine(random, key, scheme, key.equals("alice") ? 10 : 2)) {
                for (int copies = random.nextInt(3); copies > 0; copies--) {
                    traffic.add(random.nextInt(3) == 0 ? corrupt(random, key, draft) : new Sent(draft.signed(), false));
                }
            }
        }
        if (random.nextInt(4) > 0) {
            Collections.shuffle(traffic, random);
        }
        return traffic;
    }

    private static List<Draft> genuine(Random random, String key, int scheme, int batches) {
        List<Draft> drafts = new ArrayList<>();
        ReferenceSigner signer = new ReferenceSigner(key, "orders", scheme, "tree");
        Map<Integer, Integer> lastHeads = new HashMap<>();
        int size = 0;
        for (int batch = 0; batch < batches; batch++) {
            if (scheme != 3) {
                signer = new ReferenceSigner(key, "orders", scheme, "tree " + batch);
                size = 0;
            }
            int first = size;
            size += scheme == 1 ? 1 : 1 + random.nextInt(5);
            signer.growTo(size, "order");
            Map<Integer, Integer> earlier = Map.copyOf(lastHeads);
            for (int index = first; index < size; index++) {
                int channel = random.nextInt(3);
                drafts.add(signer.sign(index, size, scheme == 3 ? earlier.getOrDefault(channel, 0) : 0));
                lastHeads.put(channel, size);
            }
        }
        return drafts;
    }

    private static Sent corrupt(Random random, String key, Draft draft) {
        int size = ((Long) draft.fields().get(5)).intValue();
        boolean spliced = draft.fields().get(2).equals(3L);
        return switch (random.nextInt(7)) {
            case 0 -> new Sent(draft.damage(6, random.nextInt(64)).signed(), spliced);
            case 1 -> new Sent(draft.saying("forged").signed(), false);
            case 2 -> new Sent(draft.without(10, 11, 12).signed(), false);
            case 3 ->
                new Sent(new Signed(draft.message(), Arrays.copyOf(draft.signature(), random.nextInt(200))), false);
            case 4 -> new Sent(draft.with(7, random.nextInt(size)).signed(), false);
            case 5 -> {
                // A forged extension of the genuine tree, with a true splice into it.
                int forgedSize = size + 1 + random.nextInt(3);
                Draft forged = new ReferenceSigner(key, "orders", 3, "tree")
                        .growTo(size, "order")
                        .growTo(forgedSize, "forged")
                        .sign(size, forgedSize, 1 + random.nextInt(size));
                yield new Sent(forged.with(6, draft.bytes(6)).signed(), false);
            }
            default -> {
                List<Integer> fields = IntStream.of(3, 4, 8, 9, 11, 12)
                        .filter(field -> draft.bytes(field) != null && draft.bytes(field).length > 0)
                        .boxed()
                        .toList();
                int field = fields.get(random.nextInt(fields.size()));
                yield new Sent(
                        draft.damage(field, random.nextInt(draft.bytes(field).length))
                                .signed(),
                        false);
            }
        };
    }

    /** Each distinct pair of a head and its signature may cost one operation, and no more. */
    private static long distinctSeals(List<Sent> traffic) {
        PathCache paths = new PathCache(new NodeHasher());
        return traffic.stream()
                .map(Sent::signed)
                .<BytesKey>mapMulti((signed, seals) -> {
                    try {
                        ParsedSignature parsed = new ParsedSignature(signed.signature());
                        byte[] root = parsed.root(paths, parsed.leaf(signed.message()));
                        seals.accept(BytesKey.concat(parsed.head(VERIFIER.context, root), parsed.headSignature()));
                    } catch (VerificationException expected) {
                        // A malformed signature may cost nothing.
                    }
                })
                .distinct()
                .count();
    }
}
