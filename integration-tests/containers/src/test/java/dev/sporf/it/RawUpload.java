package dev.sporf.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;

/** An HTTP/1.1 connection on which a test decides when each byte leaves. It knows Sporf only from the format's page. */
final class RawUpload implements AutoCloseable {
    static final String SECRET = "AAAAAAAAAAAAAAAAAAAAAA";
    static final String CHUNKED = "Transfer-Encoding: chunked";
    static final int BLOCK = 1 << 20;

    private final Socket socket;
    private final BufferedReader input;

    record Answer(int status, Map<String, String> headers, String body) {
        String received() {
            return headers.get("Sporf-Received");
        }
    }

    RawUpload(URI site) throws IOException {
        socket = new Socket(site.getHost(), site.getPort());
        socket.setSoTimeout(15_000);
        socket.setTcpNoDelay(true);
        input = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
    }

    /** What the server should say once it has received that much of a body. */
    static String received(byte[] body, int length, long declared, String end) throws NoSuchAlgorithmException {
        MessageDigest all = MessageDigest.getInstance("SHA-256");
        byte[] salt = all.digest(("sporf/salt\0" + "\0".repeat(16) + "@body").getBytes(ISO_8859_1));
        all.update("sporf/body\0".getBytes(ISO_8859_1));
        all.update(salt);
        for (int at = 0; at < length; at += BLOCK) {
            MessageDigest block = MessageDigest.getInstance("SHA-256");
            block.update(body, at, Math.min(BLOCK, length - at));
            all.update(block.digest());
        }
        return "length=" + length + (declared < 0 ? "" : ", declared=" + declared) + ", end=" + end + ", hash=:"
                + Base64.getEncoder().encodeToString(all.digest()) + ":";
    }

    /** Sends the head of a POST that asks for its body to be covered, and then the text. */
    RawUpload post(URI url, String headers, String text) throws IOException {
        return postPlain(url, "Sporf-Request: v=2, body\r\nSporf-Salt: " + SECRET + "\r\n" + headers, text);
    }

    RawUpload postPlain(URI url, String headers, String text) throws IOException {
        return send("POST " + url.getRawPath() + " HTTP/1.1\r\nHost: " + url.getAuthority() + "\r\n" + headers
                + "\r\n\r\n" + text);
    }

    RawUpload send(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
        return this;
    }

    /** The next response, which may be an interim one. Its body is read if it has a length. */
    Answer answer() throws IOException {
        int status = Integer.parseInt(input.readLine().substring(9, 12));
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String line = input.readLine(); !line.isEmpty(); line = input.readLine()) {
            int colon = line.indexOf(':');
            headers.put(line.substring(0, colon), line.substring(colon + 1).trim());
        }
        StringBuilder body = new StringBuilder();
        for (int left = Integer.parseInt(headers.getOrDefault("Content-Length", "0")); left > 0; left--) {
            body.append((char) input.read());
        }
        return new Answer(status, headers, body.toString());
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
