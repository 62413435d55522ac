package dev.sporf.prover.internal.signing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.internal.wire.Id;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class KeysTest {
    private static final byte[] MESSAGE = "a signature base".getBytes(UTF_8);

    private final AtomicLong nanos = new AtomicLong();

    /** The JDK's provider is installed, and BouncyCastle's is only on the class path. */
    static List<Engine> engines() {
        return List.of(Engine.BUILT_IN, Engine.provider("SunEC"), Engine.provider("BC"));
    }

    @ParameterizedTest
    @MethodSource("engines")
    void aPrecomputedSignatureIsOneThatTheJdkAccepts(Engine engine) throws Exception {
        Precomputed.Maker maker = new Precomputed.Maker(engine);
        for (int i = 0; i < 25; i++) {
            ResponseKey key = new ResponseKey(engine);
            byte[] signature = key.sign(MESSAGE, i == 0 ? null : maker.make());

            assertThat(jdkAccepts(key.id(), MESSAGE, signature)).isTrue();
            assertThat(jdkAccepts(key.id(), Arrays.copyOf(MESSAGE, 3), signature))
                    .isFalse();
        }
    }

    @Test
    void aPairSignsOnce() {
        Precomputed pair = new Precomputed.Maker(Engine.BUILT_IN).make();
        ResponseKey key = new ResponseKey(Engine.BUILT_IN);
        key.sign(MESSAGE, pair);

        assertThatThrownBy(() -> key.sign(new byte[1], pair)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void noPointIsUsedTwiceByThreadsThatRace() {
        try (Keys keys = Keys.rotating(Engine.BUILT_IN, true, nanos::get)) {
            KeyTree tree = keys.next();

            assertThat(IntStream.range(0, 3000)
                            .parallel()
                            .mapToObj(i -> Id.of(Arrays.copyOf(tree.lease().sign(("" + i).getBytes(UTF_8)), 32)))
                            .distinct()
                            .count())
                    .isEqualTo(3000);
        }
    }

    @Test
    void theNextKeyIsListedEarlyAndBothRunOut() {
        try (Keys keys = Keys.rotating(Engine.BUILT_IN, false, nanos::get)) {
            KeyTree first = keys.next();
            List<String> ids = first.keyIds();
            assertThat(first.lease().keyId()).isEqualTo(ids.get(0));

            nanos.addAndGet(Keys.LIFETIME);
            assertThat(first.lease().keyId()).isEqualTo(ids.get(1));
            assertThat(keys.next().keyIds())
                    .startsWith(ids.get(1))
                    .doesNotContain(ids.get(0))
                    .hasSize(2);

            nanos.addAndGet(Keys.LIFETIME);
            assertThat(first.lease()).isNull();
        }
    }

    @Test
    void aOneTimeKeyIsLeasedOnceThoughTwoTreesListIt() {
        try (Keys keys = Keys.oneTime(Engine.BUILT_IN, true, nanos::get)) {
            List<KeyTree> trees = List.of(keys.next(), keys.next());

            List<String> leased = IntStream.range(0, 500)
                    .parallel()
                    .mapToObj(i -> trees.get(i % 2).lease())
                    .filter(Objects::nonNull)
                    .map(Lease::keyId)
                    .toList();

            assertThat(leased).containsExactlyInAnyOrderElementsOf(trees.get(0).keyIds());
            assertThat(keys.next().keyIds()).isNotEmpty().doesNotContainAnyElementsOf(leased);
        }
    }

    /** A restored or cloned machine uses a lease again. Two signatures with one point would reveal the key. */
    @Test
    void withoutPrecomputationALeaseThatIsUsedAgainRevealsNothing() {
        try (Keys rotating = Keys.rotating(Engine.BUILT_IN, false, nanos::get);
                Keys oneTime = Keys.oneTime(Engine.BUILT_IN, false, nanos::get)) {
            for (Lease lease : List.of(rotating.next().lease(), oneTime.next().lease())) {
                byte[] signature = lease.sign(MESSAGE);
                assertThat(lease.sign(MESSAGE)).isEqualTo(signature);
                assertThat(Arrays.copyOf(lease.sign(new byte[1]), 32)).isNotEqualTo(Arrays.copyOf(signature, 32));
            }
        }
    }

    @Test
    void thePoolFollowsDemandAndAnIdleOneMakesNothing() {
        AtomicInteger made = new AtomicInteger();
        PrecomputedPool<Integer> pool = new PrecomputedPool<>(made::incrementAndGet, 1000, nanos::get);
        pool.fill();
        assertThat(pool.level()).isEqualTo(PrecomputedPool.FLOOR + 1);

        IntStream.range(0, 5000).forEach(i -> pool.take());
        pool.fill();
        assertThat(pool.level()).isEqualTo(1000);

        nanos.addAndGet(Keys.LIFETIME);
        pool.fill();
        int before = made.get();
        nanos.addAndGet(Keys.LIFETIME);
        pool.fill();
        assertThat(made).hasValue(before);
        assertThat(pool.take()).isNull();
    }

    @Test
    void fillingYieldsToARequest() {
        List<PrecomputedPool<Integer>> self = new ArrayList<>();
        AtomicInteger made = new AtomicInteger();
        self.add(new PrecomputedPool<>(
                () -> made.incrementAndGet() == 5 ? self.get(0).take() : Integer.valueOf(0), 1000, nanos::get));

        self.get(0).fill();

        assertThat(made).hasValue(5);
    }

    @Test
    void fillingBacksOffUntilRequestsLeaveGaps() {
        List<PrecomputedPool<Integer>> self = new ArrayList<>();
        AtomicInteger made = new AtomicInteger();
        AtomicInteger gap = new AtomicInteger(1);
        self.add(new PrecomputedPool<>(
                () -> {
                    if (made.incrementAndGet() % gap.get() == 0) {
                        self.get(0).take();
                    }
                    return 0;
                },
                1000,
                nanos::get));
        assertThat(IntStream.range(0, 8).mapToObj(i -> self.get(0).fill()).toList())
                .isSorted()
                .endsWith(PrecomputedPool.LONGEST_PAUSE);

        gap.set(16);
        assertThat(self.get(0).fill()).isEqualTo(PrecomputedPool.SHORTEST_PAUSE);
    }

    private static boolean jdkAccepts(String keyId, byte[] message, byte[] signature) throws Exception {
        byte[] spki = HexFormat.of()
                .parseHex("302a300506032b6570032100"
                        + HexFormat.of().formatHex(Base64.getUrlDecoder().decode(keyId)));
        Signature jdk = Signature.getInstance("Ed25519");
        jdk.initVerify(KeyFactory.getInstance("Ed25519").generatePublic(new X509EncodedKeySpec(spki)));
        jdk.update(message);
        return jdk.verify(signature);
    }
}
