package dev.sporf.attest.internal.server;

import dev.sporf.attest.internal.files.FileTree;
import dev.sporf.attest.internal.signing.KeyTree;
import dev.sporf.attest.internal.wire.Epoch;
import java.util.Base64;

/**
 * An epoch that responses can point to, with the trees behind it and its two spellings in {@code Sporf-Proof}.
 *
 * @param made the value of {@link System#nanoTime} when the quote came back
 */
record Quoted(Epoch epoch, KeyTree keys, FileTree files, long made, String whole, String reference) {
    static Quoted of(Epoch epoch, KeyTree keys, FileTree files) {
        Base64.Encoder base64 = Base64.getEncoder();
        return new Quoted(
                epoch,
                keys,
                files,
                System.nanoTime(),
                "epoch=:" + base64.encodeToString(epoch.toBytes()) + ":",
                "have=:" + base64.encodeToString(epoch.id().bytes()) + ":");
    }
}
