package dev.sporf.cryptoserver;

import static dev.sporf.cryptoserver.CryptoserverException.Reason.INVALID;
import static dev.sporf.cryptoserver.CryptoserverException.Reason.OVERLOADED;
import static dev.sporf.cryptoserver.Folder.assertFails;
import static java.math.BigInteger.ONE;
import static java.math.BigInteger.TEN;
import static java.math.BigInteger.TWO;
import static java.math.BigInteger.ZERO;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.protobuf.ByteString;
import dev.sporf.cryptoserver.internal.server.Server;
import dev.sporf.cryptoserver.internal.wire.CryptoserverGrpc;
import dev.sporf.cryptoserver.internal.wire.ModExpRequest;
import dev.sporf.cryptoserver.internal.wire.Numbers;
import dev.sporf.cryptoserver.internal.wire.RsaFactors;
import dev.sporf.cryptoserver.internal.wire.RsaRequest;
import io.grpc.ManagedChannel;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.interfaces.RSAPrivateCrtKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArithmeticTest {
    private static Folder folder;

    private final Random random = new Random(1);

    @BeforeAll
    static void init(@TempDir Path dir) throws Exception {
        folder = Folder.init(dir).set("access.json", "/clients", "other", "{'operations': ['modexp']}");
    }

    private static Server serve(String type) throws Exception {
        assumeTrue(Folder.HAS_CORRETTO || !type.equals("corretto"), "needs Linux on x86-64");
        return folder.set("server.json", "", "backends", "{'only': {'type': '" + type + "', 'workers': 2}}")
                .serve();
    }

    private BigInteger number() {
        int[] bits = {0, 1, 2, 63, 64, 65, 1023, 1024, 1025, 1025, 1031, 1100};
        BigInteger number = new BigInteger(bits[random.nextInt(bits.length)], random);
        return random.nextInt(3) == 0 ? number.negate() : number;
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdk", "corretto"})
    void powersAreThoseOfBigInteger(String type) throws Exception {
        try (Server server = serve(type);
                CryptoClient client = folder.client(server.address()).build()) {
            List<BigInteger> bases = new ArrayList<>();
            List<BigInteger> exponents = new ArrayList<>();
            List<BigInteger> moduli = new ArrayList<>();
            List<BigInteger> expected = new ArrayList<>();
            while (expected.size() < 200) {
                BigInteger base = number();
                BigInteger exponent = number();
                BigInteger modulus = random.nextInt(8) == 0 ? number() : number().abs();
                try {
                    expected.add(base.modPow(exponent, modulus));
                    bases.add(base);
                    exponents.add(exponent);
                    moduli.add(modulus);
                } catch (ArithmeticException e) {
                    String cause = modulus.signum() > 0 ? "not invertible" : "must be positive";
                    assertFails(client.modPow(base, exponent, modulus), INVALID, cause);
                }
            }
            assertThat(client.modPow(bases, exponents, moduli).join()).isEqualTo(expected);

            BigInteger largest = ONE.shiftLeft(8192).subtract(ONE);
            BigInteger exponent = ONE.shiftLeft(70).add(ONE);
            List<BigInteger> some = List.of(ZERO, ONE, largest, TEN.negate(), ONE.shiftLeft(16383));
            assertThat(client.modPow(some, exponent, largest).join())
                    .isEqualTo(some.stream()
                            .map(base -> base.modPow(exponent, largest))
                            .toList());
            assertThat(client.modPow(List.of(), ONE, TEN).join()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdk", "corretto"})
    void rsaIsThePrivateOperation(String type) throws Exception {
        RSAPrivateCrtKey key = (RSAPrivateCrtKey) folder.privateKey("raw", "RSA");
        BigInteger n = key.getModulus();
        List<BigInteger> inputs = List.of(ZERO, ONE, n.subtract(ONE), key.getPrimeP(), new BigInteger(2040, random));
        List<BigInteger> expected =
                inputs.stream().map(x -> x.modPow(key.getPrivateExponent(), n)).toList();
        try (Server server = serve(type);
                CryptoClient plain = folder.client(server.address()).build();
                CryptoClient blind = folder.client(server.address()).blind().build()) {
            for (CryptoClient client : List.of(plain, blind)) {
                assertThat(client.rsa("raw", inputs).join()).isEqualTo(expected);
                assertThat(client.rsa(key, inputs).join()).isEqualTo(expected);
                assertThat(client.rsa("raw", inputs.get(4)).join()).isEqualTo(expected.get(4));
                assertThat(client.rsa(key, inputs.get(4)).join()).isEqualTo(expected.get(4));
                assertFails(client.rsa("raw", n), INVALID, "below the modulus");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdk", "corretto"})
    void aFalseKeyFailsOnlyItsOwnRequest(String type) throws Exception {
        BigInteger prime = BigInteger.probablePrime(600, random);
        try (Server server = serve(type);
                CryptoClient client = folder.client(server.address()).build()) {
            ManagedChannel channel = folder.channel(server.address());
            for (BigInteger q : List.of(prime, prime.multiply(TEN).add(ONE).pow(2), ONE, TWO, prime.pow(13))) {
                RsaRequest request = RsaRequest.newBuilder()
                        .setFactors(RsaFactors.newBuilder()
                                .setP(Numbers.encode(prime))
                                .setQ(Numbers.encode(q))
                                .setPublicExponent(Numbers.encode(BigInteger.valueOf(65537))))
                        .addInputs(Numbers.encode(TEN))
                        .build();
                assertThatThrownBy(
                                () -> CryptoserverGrpc.newBlockingStub(channel).rsaCrt(request))
                        .hasMessageStartingWith("INVALID_ARGUMENT");
                assertThat(client.rsa("raw", ONE).join()).isEqualTo(ONE);
            }
            channel.shutdownNow();
        }
    }

    @Test
    void eachLimitIsNamed() throws Exception {
        try (Server server = serve("jdk");
                CryptoClient client = folder.client(server.address()).build()) {
            assertThat(client.maxModulusBits().join()).isEqualTo(8192);
            assertFails(client.modPow(TWO, TWO, ONE.shiftLeft(8192)), INVALID, "a modulus has at most 8192 bits");
            assertFails(client.modPow(TWO, ONE.shiftLeft(16384), TEN), INVALID, "an exponent has at most 16384 bits");
            assertFails(client.modPow(ONE.shiftLeft(16384), TWO, TEN), INVALID, "a base has at most 16384 bits");
            assertFails(client.modPow(nCopies(1025, TWO), TWO, TEN), INVALID, "at most 1024 elements");
            assertThat(client.modPow(nCopies(1024, TWO), TWO, TEN).join()).hasSize(1024);

            ManagedChannel channel = folder.channel(server.address());
            var stub = CryptoserverGrpc.newBlockingStub(channel);
            ModExpRequest.Builder request = ModExpRequest.newBuilder()
                    .setExponent(Numbers.encode(TWO))
                    .setModulus(Numbers.encode(TEN))
                    .addAllBases(Numbers.encode(nCopies(1024, TEN)));
            assertThat(Numbers.decode(stub.modExp(request.build()).getNumbersList()))
                    .isEqualTo(nCopies(1024, ZERO));
            assertThatThrownBy(
                            () -> stub.modExp(request.addBases(ByteString.EMPTY).build()))
                    .hasMessage("INVALID_ARGUMENT: an array has at most 1024 elements");
            assertThatThrownBy(() -> stub.modExp(request.setExponent(ByteString.copyFrom(new byte[6 << 20]))
                            .build()))
                    .hasMessageContainingAll("RESOURCE_EXHAUSTED", "6291456");
            assertThatThrownBy(() -> stub.rsaCrt(RsaRequest.newBuilder()
                            .setKey("raw")
                            .addInputs(Numbers.encode(ONE.negate()))
                            .build()))
                    .hasMessageContaining("at least 0");
            channel.shutdownNow();
        }
    }

    @Test
    void overloadIsRefusedAndSparesOtherClients() throws Exception {
        BigInteger large = new BigInteger(4096, random).setBit(0);
        try (Server server = serve("jdk");
                CryptoClient greedy = folder.client(server.address()).build();
                CryptoClient other = folder.clientAs("CN=other", server.address())) {
            CompletableFuture<?>[] calls = new CompletableFuture<?>[5];
            for (int i = 0; i < calls.length; i++) {
                calls[i] = greedy.modPow(nCopies(1024, TEN), large, large);
            }
            assertFails(CompletableFuture.anyOf(calls), OVERLOADED, "at most 4096 operations in the queue");
            assertThat(other.modPow(TWO, TWO, TEN).join()).isEqualTo(4);
            assertThat(calls).filteredOn(CompletableFuture::isDone).hasSize(1);
        }
    }
}
