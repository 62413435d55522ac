package dev.sporf;

/** How a key signs. The key decides; a signature never names an algorithm. Later versions may add more. */
public enum KeyAlgorithm {
    /** The default, and the fastest. */
    ED25519("Ed25519"),
    /** ECDSA over P-256 with SHA-256, which nearly every HSM and KMS has. */
    ECDSA_P256("ECDSA-P256"),
    /** RSASSA-PSS with SHA-256 and a 32-byte salt. Keys have 2,048 to 8,192 bits, and new ones 3,072. */
    RSA_PSS("RSA-PSS"),
    /** The post-quantum signature of FIPS 204. It adds 3,309 bytes to each message, and browsers lack it. */
    ML_DSA_65("ML-DSA-65");

    private final String label;

    KeyAlgorithm(String label) {
        this.label = label;
    }

    /** Returns the name for people, such as {@code Ed25519}. */
    @Override
    public String toString() {
        return label;
    }
}
