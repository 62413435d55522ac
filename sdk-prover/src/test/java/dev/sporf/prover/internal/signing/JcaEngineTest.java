package dev.sporf.prover.internal.signing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.prover.internal.server.ProverSettings;
import java.security.InvalidKeyException;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.ProviderException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.SignatureSpi;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JcaEngineTest {
    @Test
    void aProviderThatIsMissingOrLacksEd25519StopsTheStart() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ProverSettings.parse(Map.of("signing-provider", "Coretto")::get))
                .withMessageContainingAll("signing-provider: no JCA provider named Coretto", "SunEC");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ProverSettings.parse(Map.of("signing-provider", "SUN")::get))
                .withMessageContaining("signing-provider: SUN cannot sign with Ed25519");
    }

    @Test
    void aProviderWithOtherSignaturesIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> JcaEngine.of(new Altered(signature -> new byte[64])))
                .withMessage("Altered does not make the signatures of RFC 8032");
    }

    @Test
    void aLaterFaultIsNotHiddenByAnotherLibrary() {
        AtomicBoolean broken = new AtomicBoolean();
        Engine engine = JcaEngine.of(new Altered(signature -> {
            if (broken.get()) {
                throw new ProviderException("out of order");
            }
            return signature;
        }));
        ResponseKey key = new ResponseKey(engine);
        Precomputed.Maker maker = new Precomputed.Maker(engine);
        assertThat(key.sign(new byte[1], null)).hasSize(64);

        broken.set(true);
        assertThatThrownBy(() -> key.sign(new byte[1], null)).hasMessage("out of order");
        assertThatThrownBy(maker::make).hasMessage("out of order");
    }

    @Test
    void threadsThatRaceGetTheirOwnSignatures() {
        ResponseKey key = new ResponseKey(Engine.provider("BC"));
        byte[][] alone = IntStream.range(0, 200)
                .mapToObj(length -> key.sign(new byte[length], null))
                .toArray(byte[][]::new);
        assertThat(IntStream.range(0, 200)
                        .parallel()
                        .mapToObj(length -> key.sign(new byte[length], null))
                        .toList())
                .containsExactly(alone);
    }

    /** A provider that passes each true signature through a function. */
    private static final class Altered extends Provider {
        private static final long serialVersionUID = 1;

        Altered(UnaryOperator<byte[]> change) {
            super("Altered", "1", "for tests");
            putService(new Service(this, "Signature", "Ed25519", "Relay", null, null) {
                @Override
                public Object newInstance(Object unused) {
                    return new Relay(change);
                }
            });
        }
    }

    private static final class Relay extends SignatureSpi {
        private final UnaryOperator<byte[]> change;
        private Signature real;

        Relay(UnaryOperator<byte[]> change) {
            this.change = change;
        }

        @Override
        protected void engineInitSign(PrivateKey key) throws InvalidKeyException {
            try {
                real = Signature.getInstance("Ed25519");
            } catch (NoSuchAlgorithmException e) {
                throw new AssertionError(e);
            }
            real.initSign(key);
        }

        @Override
        protected void engineUpdate(byte value) throws SignatureException {
            real.update(value);
        }

        @Override
        protected void engineUpdate(byte[] bytes, int offset, int length) throws SignatureException {
            real.update(bytes, offset, length);
        }

        @Override
        protected byte[] engineSign() throws SignatureException {
            return change.apply(real.sign());
        }

        @Override
        protected void engineInitVerify(PublicKey key) {
            throw new UnsupportedOperationException();
        }

        @Override
        protected boolean engineVerify(byte[] signature) {
            throw new UnsupportedOperationException();
        }

        @Override
        @Deprecated
        protected void engineSetParameter(String name, Object value) {
            throw new UnsupportedOperationException();
        }

        @Override
        @Deprecated
        protected Object engineGetParameter(String name) {
            throw new UnsupportedOperationException();
        }
    }
}
