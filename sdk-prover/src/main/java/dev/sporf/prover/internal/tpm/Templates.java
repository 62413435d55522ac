package dev.sporf.prover.internal.tpm;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sporf.attest.internal.wire.Bytes;
import java.util.HexFormat;
import tss.tpm.TPM2B_PUBLIC_KEY_RSA;
import tss.tpm.TPMA_OBJECT;
import tss.tpm.TPMS_ECC_PARMS;
import tss.tpm.TPMS_ECC_POINT;
import tss.tpm.TPMS_NULL_ASYM_SCHEME;
import tss.tpm.TPMS_NULL_KDF_SCHEME;
import tss.tpm.TPMS_RSA_PARMS;
import tss.tpm.TPMS_SIG_SCHEME_ECDSA;
import tss.tpm.TPMS_SIG_SCHEME_RSASSA;
import tss.tpm.TPMT_PUBLIC;
import tss.tpm.TPMT_SYM_DEF_OBJECT;
import tss.tpm.TPM_ALG_ID;
import tss.tpm.TPM_ECC_CURVE;

/**
 * A TPM derives a primary key from its seed and a template, so the same template gives the same key after every restart,
 * and nothing has to be stored. Any change here changes the key of every node.
 */
final class Templates {
    /** Sets our key apart from other programs' keys of the same kind. */
    private static final byte[] UNIQUE = Bytes.sha256("sporf/attestation-key/1".getBytes(US_ASCII));

    /** PolicySecret(TPM_RH_ENDORSEMENT), from the TCG EK Credential Profile. */
    private static final byte[] EK_POLICY =
            HexFormat.of().parseHex("837197674484b3f81a90cc8d46a5d724fd52d76e06520b64f2a1da1b331469aa");

    private Templates() {}

    /** Without noDA, a few unclean restarts would count as guesses and lock the key. */
    static TPMT_PUBLIC attestationKey(KeyType type) {
        TPMA_OBJECT attributes = new TPMA_OBJECT(
                TPMA_OBJECT.fixedTPM,
                TPMA_OBJECT.fixedParent,
                TPMA_OBJECT.sensitiveDataOrigin,
                TPMA_OBJECT.userWithAuth,
                TPMA_OBJECT.noDA,
                TPMA_OBJECT.restricted,
                TPMA_OBJECT.sign);
        TPMT_SYM_DEF_OBJECT none = TPMT_SYM_DEF_OBJECT.nullObject();
        TPMT_PUBLIC template = new TPMT_PUBLIC(TPM_ALG_ID.SHA256, attributes, new byte[0], null, null);
        if (type == KeyType.P256) {
            template.parameters = new TPMS_ECC_PARMS(
                    none,
                    new TPMS_SIG_SCHEME_ECDSA(TPM_ALG_ID.SHA256),
                    TPM_ECC_CURVE.NIST_P256,
                    new TPMS_NULL_KDF_SCHEME());
            template.unique = new TPMS_ECC_POINT(UNIQUE, new byte[0]);
        } else {
            template.parameters = new TPMS_RSA_PARMS(none, new TPMS_SIG_SCHEME_RSASSA(TPM_ALG_ID.SHA256), 2048, 0);
            template.unique = new TPM2B_PUBLIC_KEY_RSA(UNIQUE);
        }
        return template;
    }

    /** The profile's default templates: L-1 for RSA, L-2 for P-256. */
    static TPMT_PUBLIC endorsementKey(KeyType type) {
        TPMA_OBJECT attributes = new TPMA_OBJECT(
                TPMA_OBJECT.fixedTPM,
                TPMA_OBJECT.fixedParent,
                TPMA_OBJECT.sensitiveDataOrigin,
                TPMA_OBJECT.adminWithPolicy,
                TPMA_OBJECT.restricted,
                TPMA_OBJECT.decrypt);
        TPMT_SYM_DEF_OBJECT aes = new TPMT_SYM_DEF_OBJECT(TPM_ALG_ID.AES, 128, TPM_ALG_ID.CFB);
        TPMT_PUBLIC template = new TPMT_PUBLIC(TPM_ALG_ID.SHA256, attributes, EK_POLICY, null, null);
        if (type == KeyType.P256) {
            template.parameters = new TPMS_ECC_PARMS(
                    aes, new TPMS_NULL_ASYM_SCHEME(), TPM_ECC_CURVE.NIST_P256, new TPMS_NULL_KDF_SCHEME());
            template.unique = new TPMS_ECC_POINT(new byte[32], new byte[32]);
        } else {
            template.parameters = new TPMS_RSA_PARMS(aes, new TPMS_NULL_ASYM_SCHEME(), 2048, 0);
            template.unique = new TPM2B_PUBLIC_KEY_RSA(new byte[256]);
        }
        return template;
    }
}
