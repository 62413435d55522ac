package dev.sporf.prover.internal.enrol;

import dev.sporf.internal.codec.Json;

/** The secret that a TPM found in a challenge. */
public record EnrolmentReply(byte[] secret) {
    public static final String KIND = "enrolment-answer";

    public static EnrolmentReply parse(byte[] file) {
        return new EnrolmentReply(Json.parse(file, 1, "the enrolment answer")
                .document(KIND, "secret")
                .get("secret")
                .base64());
    }

    public byte[] toBytes() {
        return Json.toBytes(Json.newDocument(KIND).put("secret", secret));
    }
}
