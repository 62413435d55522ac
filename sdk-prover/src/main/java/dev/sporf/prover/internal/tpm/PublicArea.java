package dev.sporf.prover.internal.tpm;

import dev.sporf.attest.internal.tpm.Bank;
import dev.sporf.attest.internal.tpm.QuoteSignature;
import dev.sporf.attest.internal.wire.ByteReader;
import dev.sporf.internal.codec.ByteWriter;
import java.security.PublicKey;
import java.util.EnumSet;
import java.util.Set;

/**
 * A TPMT_PUBLIC: a key and what its TPM lets it do. The attributes are only a claim until a credential for the {@link
 * #name}, which is their hash, has been activated.
 *
 * @param signsWithSha256 whether the key is bound to ECDSA or RSASSA with SHA-256
 */
public record PublicArea(
        byte[] bytes, Bank nameHash, Set<Attribute> attributes, boolean signsWithSha256, KeyType type, PublicKey key) {
    private static final int RSA = 0x0001;
    private static final int ECC = 0x0023;
    private static final int NULL = 0x0010;
    private static final int NIST_P256 = 0x0003;
    private static final int DEFAULT_EXPONENT = 65_537;

    /** The bits of TPMA_OBJECT that matter here. Each prints as the specification spells it. */
    public enum Attribute {
        FIXED_TPM(1, "fixedTPM"),
        FIXED_PARENT(4, "fixedParent"),
        SENSITIVE_DATA_ORIGIN(5, "sensitiveDataOrigin"),
        USER_WITH_AUTH(6, "userWithAuth"),
        NO_DA(10, "noDA"),
        RESTRICTED(16, "restricted"),
        DECRYPT(17, "decrypt"),
        SIGN(18, "sign");

        private final int bit;
        private final String label;

        Attribute(int bit, String label) {
            this.bit = bit;
            this.label = label;
        }

        @Override
        public String toString() {
            return label;
        }
    }

    /** Parses untrusted bytes. */
    public static PublicArea parse(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, "the key's TPMT_PUBLIC");
        int algorithm = in.u16();
        if (algorithm != RSA && algorithm != ECC) {
            throw in.fault("is neither RSA nor ECC");
        }
        Bank nameHash = Bank.ofCode(in.u16());
        int bits = in.u32();
        Set<Attribute> attributes = EnumSet.allOf(Attribute.class);
        attributes.removeIf(attribute -> (bits >>> attribute.bit & 1) == 0);
        in.vec16(); // authPolicy
        if (in.u16() != NULL) {
            in.bytes(4); // The symmetric cipher's key size and mode.
        }
        int scheme = in.u16();
        int schemeHash = scheme == NULL ? NULL : in.u16();
        boolean signsWithSha256 = schemeHash == Bank.SHA256.code
                && scheme == (algorithm == RSA ? QuoteSignature.RSASSA : QuoteSignature.ECDSA);
        PublicKey key;
        if (algorithm == RSA) {
            in.u16(); // keyBits, which the modulus shows too.
            int exponent = in.u32();
            key = PublicKeys.rsa(in.vec16(), exponent == 0 ? DEFAULT_EXPONENT : exponent);
        } else {
            if (in.u16() != NIST_P256 || in.u16() != NULL) {
                throw in.fault("is not a plain P-256 key");
            }
            key = PublicKeys.p256(in.vec16(), in.vec16());
        }
        in.end();
        return new PublicArea(bytes.clone(), nameHash, attributes, signsWithSha256, KeyType.of(key), key);
    }

    /** What a TPM calls the object. */
    public byte[] name() {
        return new ByteWriter()
                .u16(nameHash.code)
                .bytes(nameHash.newDigest().digest(bytes))
                .toBytes();
    }
}
