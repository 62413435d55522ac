package dev.sporf.attest.internal.policy;

import dev.sporf.SigningKey;
import dev.sporf.attest.internal.tpm.AttestationKeys;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.wire.Role;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.internal.codec.Json;
import java.security.PublicKey;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;

/** An enrolment key's word that an attestation key lives in a TPM of the operator's. */
public record NodeCertificate(Role role, PublicKey key, Instant expires) {
    /** The most that a verifier fetches. */
    public static final int MAX_BYTES = 64 << 10;

    /** The signed document. {@code expires} is written in whole seconds. */
    public byte[] sign(SigningKey enrolmentKey) {
        byte[] payload = Json.toBytes(Json.newObject()
                .put("role", role.label())
                .put("key", Base64.getEncoder().encodeToString(key.getEncoded()))
                .put("expires", expires.truncatedTo(ChronoUnit.SECONDS).toString()));
        return SignedDocument.NODE_CERTIFICATE.sign(payload, enrolmentKey);
    }

    /** Throws a {@link FormatException} that says why, unless the certificate is valid for the node under the entry. */
    public static NodeCertificate verify(byte[] document, ServerEntry entry, Id node, Instant now) {
        NodeCertificate certificate = of(SignedDocument.NODE_CERTIFICATE.verify(document, entry.enrolmentKeys()));
        if (certificate.role != entry.role()) {
            throw new FormatException("the node certificate is for the role " + certificate.role.label());
        }
        if (!AttestationKeys.nodeId(certificate.key).equals(node)) {
            throw new FormatException("the node certificate is for another key");
        }
        if (now.isAfter(certificate.expires)) {
            throw new FormatException("the node certificate expired at " + certificate.expires);
        }
        return certificate;
    }

    /** Parses a payload, and checks no signature. */
    public static NodeCertificate of(byte[] payload) {
        Json root = Json.parse(payload, 1, "the node certificate").only("role", "key", "expires");
        return new NodeCertificate(
                PolicyReader.role(root.get("role")),
                PolicyReader.attestationKey(root.get("key")),
                root.get("expires").time());
    }
}
