package dev.sporf.prover.internal.enrol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.attest.internal.tpm.AttestationKeys;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.internal.codec.Printable;
import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.cert.CertPathBuilder;
import java.security.cert.CertStore;
import java.security.cert.CertificateEncodingException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509CertSelector;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The certificates by which a TPM's maker vouches for its endorsement key. */
public final class EndorsementCertificates {
    private static final String EK_PURPOSE = "2.23.133.8.1";
    private static final int KEY_ENCIPHERMENT = 2;
    private static final int KEY_AGREEMENT = 4;
    private static final byte DER_SEQUENCE = 0x30;
    /** Real ones are under 2 KiB. The JDK's parser recurses for each nested value, which may take only two bytes. */
    private static final int MAX_BYTES = 4096;

    private EndorsementCertificates() {}

    /** One certificate in DER, perhaps with the padding that some TPMs store after it, or any number in PEM. */
    public static List<X509Certificate> parse(byte[] file) {
        List<X509Certificate> certificates = new ArrayList<>();
        try {
            CertificateFactory factory = CertificateFactory.getInstance("X.509");
            if (file.length > 0 && file[0] == DER_SEQUENCE) {
                requireSmall(file);
                certificates.add((X509Certificate) factory.generateCertificate(new ByteArrayInputStream(file)));
            } else {
                byte[] pem =
                        new String(file, UTF_8).replace("\uFEFF", "").strip().getBytes(UTF_8);
                factory.generateCertificates(new ByteArrayInputStream(pem))
                        .forEach(certificate -> certificates.add((X509Certificate) certificate));
            }
        } catch (CertificateException e) {
            throw new FormatException("not an X.509 certificate in PEM or DER", e);
        }
        if (certificates.isEmpty()) {
            throw new FormatException("no certificate");
        }
        return certificates;
    }

    /** The certificate of one TPM, which a stranger may have written. */
    static X509Certificate parseOne(byte[] file) {
        requireSmall(file);
        return parse(file).get(0);
    }

    private static void requireSmall(byte[] certificate) {
        if (certificate.length > MAX_BYTES) {
            throw new FormatException("a certificate may have at most " + MAX_BYTES + " bytes");
        }
    }

    static byte[] encode(X509Certificate certificate) {
        try {
            return certificate.getEncoded();
        } catch (CertificateEncodingException e) {
            throw new IllegalStateException("a parsed certificate has an encoding", e);
        }
    }

    static PublicKey key(X509Certificate certificate) {
        try {
            return AttestationKeys.parse(certificate.getPublicKey().getEncoded());
        } catch (FormatException e) {
            throw new FormatException("the EK certificate is for a key that is neither RSA-2048 nor P-256", e);
        }
    }

    /** Nothing is fetched, so revocation is not checked. */
    @SuppressWarnings("JavaUtilDate") // The certificate API takes no Instant.
    static void verify(
            X509Certificate certificate, List<X509Certificate> roots, List<X509Certificate> intermediates, Instant now)
            throws EnrolmentException {
        if (now.isBefore(certificate.getNotBefore().toInstant())
                || now.isAfter(certificate.getNotAfter().toInstant())) {
            throw new EnrolmentException("the EK certificate is valid only from "
                    + certificate.getNotBefore().toInstant() + " to "
                    + certificate.getNotAfter().toInstant());
        }
        try {
            requireEndorsementUse(certificate);
            X509CertSelector target = new X509CertSelector();
            target.setCertificate(certificate);
            Set<TrustAnchor> anchors =
                    roots.stream().map(root -> new TrustAnchor(root, null)).collect(Collectors.toSet());
            List<X509Certificate> known = new ArrayList<>(intermediates);
            known.add(certificate);
            PKIXBuilderParameters parameters = new PKIXBuilderParameters(anchors, target);
            parameters.addCertStore(CertStore.getInstance("Collection", new CollectionCertStoreParameters(known)));
            parameters.setRevocationEnabled(false);
            parameters.setPolicyQualifiersRejected(false); // Makers put notices in a critical extension.
            parameters.setDate(Date.from(now));
            CertPathBuilder.getInstance("PKIX").build(parameters);
        } catch (GeneralSecurityException e) {
            throw new EnrolmentException(
                    "the EK certificate does not chain to a given root: its issuer is "
                            + Printable.of(certificate.getIssuerX500Principal().getName())
                            + ". Is an intermediate certificate missing?",
                    e);
        }
    }

    /** A maker's root may also certify keys that are in no TPM. */
    private static void requireEndorsementUse(X509Certificate certificate)
            throws CertificateException, EnrolmentException {
        List<String> purposes = certificate.getExtendedKeyUsage();
        boolean[] usage = certificate.getKeyUsage();
        if (certificate.getBasicConstraints() >= 0
                || (purposes != null && !purposes.contains(EK_PURPOSE))
                || (usage != null && !usage[KEY_ENCIPHERMENT] && !usage[KEY_AGREEMENT])) {
            throw new EnrolmentException("the certificate is not one for an endorsement key");
        }
    }
}
