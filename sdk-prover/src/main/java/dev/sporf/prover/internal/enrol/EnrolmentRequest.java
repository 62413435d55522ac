package dev.sporf.prover.internal.enrol;

import dev.sporf.attest.internal.tpm.Bank;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.internal.codec.Json;
import dev.sporf.prover.internal.tpm.Credential;
import dev.sporf.prover.internal.tpm.KeyType;
import dev.sporf.prover.internal.tpm.PublicArea;
import dev.sporf.prover.internal.tpm.PublicArea.Attribute;
import dev.sporf.prover.internal.tpm.TpmClient;
import java.io.IOException;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A server's claim that an attestation key lives in the TPM that a certificate is for. */
public record EnrolmentRequest(PublicArea attestationKey, X509Certificate endorsementCertificate) {
    public static final String KIND = "enrolment-request";

    /** Together: the TPM made the key, never lets it out, and signs no outside data that looks like a quote. */
    private static final List<Attribute> REQUIRED = List.of(
            Attribute.FIXED_TPM,
            Attribute.FIXED_PARENT,
            Attribute.SENSITIVE_DATA_ORIGIN,
            Attribute.RESTRICTED,
            Attribute.SIGN);

    /** What goes to the server, and what the operator keeps. */
    public record Issued(Challenge challenge, Pending pending) {}

    /** The request of a TPM that stores its certificate; empty if it has none. */
    public static Optional<EnrolmentRequest> of(TpmClient tpm) throws IOException {
        PublicArea key = tpm.attestationKey();
        for (KeyType type : List.of(KeyType.RSA2048, KeyType.P256)) {
            Optional<byte[]> stored = tpm.endorsementCertificate(type);
            if (stored.isPresent()) {
                return Optional.of(new EnrolmentRequest(
                        key, EndorsementCertificates.parse(stored.get()).get(0)));
            }
        }
        return Optional.empty();
    }

    public static EnrolmentRequest parse(byte[] file) {
        Json root = Json.parse(file, 1, "the enrolment request").document(KIND, "attestationKey", "ekCertificate");
        Json key = root.get("attestationKey");
        Json certificate = root.get("ekCertificate");
        return new EnrolmentRequest(
                key.convert(key.base64(), PublicArea::parse),
                certificate.convert(certificate.base64(), EndorsementCertificates::parseOne));
    }

    public byte[] toBytes() {
        return Json.toBytes(Json.newDocument(KIND)
                .put("attestationKey", attestationKey.bytes())
                .put("ekCertificate", EndorsementCertificates.encode(endorsementCertificate)));
    }

    /** Checks the certificate and the key's attributes, and makes a challenge that only their TPM can answer. */
    public Issued challenge(List<X509Certificate> roots, List<X509Certificate> intermediates, Instant now)
            throws EnrolmentException {
        EndorsementCertificates.verify(endorsementCertificate, roots, intermediates, now);
        checkAttestationKey();
        PublicKey endorsementKey = EndorsementCertificates.key(endorsementCertificate);
        byte[] secret = Bytes.random(Bytes.HASH_LENGTH);
        Credential credential = Credential.make(endorsementKey, attestationKey.name(), secret);
        return new Issued(
                new Challenge(attestationKey.key(), KeyType.of(endorsementKey), credential),
                new Pending(attestationKey.key(), Bytes.sha256(secret)));
    }

    private void checkAttestationKey() throws EnrolmentException {
        for (Attribute attribute : REQUIRED) {
            if (!attestationKey.attributes().contains(attribute)) {
                throw new EnrolmentException("the attestation key lacks the attribute " + attribute);
            }
        }
        if (attestationKey.attributes().contains(Attribute.DECRYPT)) {
            throw new EnrolmentException("the attestation key has the attribute decrypt");
        }
        if (attestationKey.nameHash() != Bank.SHA256 || !attestationKey.signsWithSha256()) {
            throw new EnrolmentException("the attestation key is not bound to SHA-256, with ECDSA or RSASSA");
        }
    }
}
