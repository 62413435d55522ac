package dev.sporf.jmh.offline;

import dev.sporf.prover.internal.signing.Engine;
import dev.sporf.prover.internal.signing.Precomputed;
import dev.sporf.prover.internal.signing.ResponseKey;
import java.util.Base64;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** The filter's own scheme. Its phases have no public API, so this calls the classes that the filter calls. */
final class SwitchedEd25519 implements TwoPhases {
    private final Precomputed.Maker maker;
    private final ResponseKey key;
    private final byte[] publicKey;

    SwitchedEd25519(Engine engine) {
        maker = new Precomputed.Maker(engine);
        key = new ResponseKey(engine);
        publicKey = Base64.getUrlDecoder().decode(key.id());
    }

    @Override
    public Prepared prepare() {
        Precomputed pair = maker.make();
        return message -> key.sign(message, pair);
    }

    @Override
    public boolean verifies(byte[] message, byte[] signature) {
        return Ed25519.verify(signature, 0, publicKey, 0, message, 0, message.length);
    }
}
