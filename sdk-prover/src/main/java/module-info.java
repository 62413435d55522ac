import org.jspecify.annotations.NullMarked;

/** Proves the responses of any HTTP server. */
@NullMarked
@SuppressWarnings("module") // The qualified exports name modules that are built after this one.
module dev.sporf.prover {
    requires transitive dev.sporf.attest;
    requires com.fasterxml.jackson.databind;
    requires org.bouncycastle.provider;
    requires cafe.cryptography.curve25519_elisabeth;
    requires static redis.clients.jedis;

    exports dev.sporf.prover;
    exports dev.sporf.prover.internal.attester to
            dev.sporf.timeserver,
            dev.sporf.servlet;
    exports dev.sporf.prover.internal.node to
            dev.sporf.timeserver,
            dev.sporf.servlet;
    exports dev.sporf.prover.internal.server to
            dev.sporf.servlet;
    exports dev.sporf.prover.internal.settings to
            dev.sporf.timeserver,
            dev.sporf.servlet;
    exports dev.sporf.prover.internal.time to
            dev.sporf.timeserver;

    uses java.security.Provider;
}
