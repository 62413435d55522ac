package dev.sporf.prover.internal.tpm;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sporf.attest.internal.wire.FormatException;
import java.util.Base64;

/** One RFC 7468 block. Text around it is ignored. */
public final class Pem {
    private Pem() {}

    public static String encode(String label, byte[] der) {
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
    }

    public static byte[] decode(String label, byte[] file) {
        String text = new String(file, US_ASCII);
        String begin = "-----BEGIN " + label + "-----";
        int from = text.indexOf(begin);
        int to = text.indexOf("-----END " + label + "-----", from + begin.length());
        if (from < 0 || to < 0) {
            throw new FormatException("the file has no PEM block named " + label);
        }
        try {
            return Base64.getMimeDecoder().decode(text.substring(from + begin.length(), to));
        } catch (IllegalArgumentException e) {
            throw new FormatException("the PEM block is not base64", e);
        }
    }
}
