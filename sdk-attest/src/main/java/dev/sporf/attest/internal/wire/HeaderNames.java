package dev.sporf.attest.internal.wire;

/** The names of Sporf's own header fields. */
public final class HeaderNames {
    public static final String NONCE = "Sporf-Nonce";
    public static final String HAVE = "Sporf-Have";
    public static final String REQUEST = "Sporf-Request";
    public static final String SALT = "Sporf-Salt";
    public static final String DIGEST = "Sporf-Digest";
    public static final String STREAM = "Sporf-Stream";
    public static final String RECEIVED = "Sporf-Received";
    public static final String REFUSED = "Sporf-Refused";
    public static final String FIELDS = "Sporf-Fields";
    public static final String EXPOSED = "Sporf-Exposed";
    public static final String UNEXPOSED = "Sporf-Unexposed";
    public static final String PROOF = "Sporf-Proof";
    public static final String ATTEST_URL = "X-Attest-URL";
    public static final String SIGNATURE_INPUT = "Signature-Input";
    public static final String SIGNATURE = "Signature";

    private HeaderNames() {}
}
