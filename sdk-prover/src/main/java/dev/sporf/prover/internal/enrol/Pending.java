package dev.sporf.prover.internal.enrol;

import dev.sporf.attest.internal.tpm.AttestationKeys;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.internal.codec.Json;
import java.security.MessageDigest;
import java.security.PublicKey;

/**
 * What the operator keeps of a challenge. It has only the secret's hash, so reading it helps nobody; whoever can write
 * it can have any key enrolled.
 */
public record Pending(PublicKey key, byte[] secretHash) {
    public static final String KIND = "enrolment-pending";

    public static Pending parse(byte[] file) {
        Json root = Json.parse(file, 1, "the pending enrolment").document(KIND, "key", "secretHash");
        Json key = root.get("key");
        return new Pending(
                key.convert(key.base64(), AttestationKeys::parse),
                root.get("secretHash").base64());
    }

    public byte[] toBytes() {
        return Json.toBytes(Json.newDocument(KIND).put("key", key.getEncoded()).put("secretHash", secretHash));
    }

    /** The attestation key, now known to live in the TPM. */
    public PublicKey finish(EnrolmentReply reply) throws EnrolmentException {
        if (!MessageDigest.isEqual(secretHash, Bytes.sha256(reply.secret()))) {
            throw new EnrolmentException("the answer is not the one to this challenge");
        }
        return key;
    }
}
