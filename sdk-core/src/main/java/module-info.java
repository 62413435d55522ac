import org.jspecify.annotations.NullMarked;

/** Keys, trees and batch signatures. */
@NullMarked
@SuppressWarnings("module") // The modules that get qualified exports are built after this one.
module dev.sporf {
    requires transitive org.jspecify;
    requires com.google.protobuf;
    requires org.bouncycastle.provider;
    requires com.fasterxml.jackson.databind;
    requires transitive java.net.http;

    exports dev.sporf;
    exports dev.sporf.tree;
    exports dev.sporf.internal.codec to
            dev.sporf.attest,
            dev.sporf.cryptoserver,
            dev.sporf.messaging,
            dev.sporf.prover,
            dev.sporf.share;
    exports dev.sporf.internal.files to
            dev.sporf.attest,
            dev.sporf.cryptoserver,
            dev.sporf.prover,
            dev.sporf.share;
    exports dev.sporf.internal.program to
            dev.sporf.cryptoserver,
            dev.sporf.timeserver;
    exports dev.sporf.internal.hash to
            dev.sporf.attest,
            dev.sporf.messaging,
            dev.sporf.prover,
            dev.sporf.share;
    exports dev.sporf.internal.keys to
            dev.sporf.cryptoserver,
            dev.sporf.prover;
    exports dev.sporf.internal.memory to
            dev.sporf.attest,
            dev.sporf.prover,
            dev.sporf.servlet;
    exports dev.sporf.internal.rate to
            dev.sporf.prover,
            dev.sporf.share;
    exports dev.sporf.internal.format to
            dev.sporf.cryptoserver;
    exports dev.sporf.internal.reserved to
            dev.sporf.attest,
            dev.sporf.messaging,
            dev.sporf.share;
    exports dev.sporf.internal.threads to
            dev.sporf.attest,
            dev.sporf.cryptoserver,
            dev.sporf.messaging,
            dev.sporf.prover,
            dev.sporf.servlet,
            dev.sporf.share;
}
