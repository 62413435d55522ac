package dev.sporf.chat.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Objects;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;

/**
 * An attacker between the filter and the client, who acts on a request with {@code tamper} in its query. It changes one
 * letter of the body and corrects the digest to match, as anyone could. Only the signature is beyond it. In an event
 * stream it changes a letter of each event as it passes. Thread-safe.
 */
final class Tamperer extends Handler.Wrapper {
    Tamperer(Handler application) {
        super(application);
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws Exception {
        String query = request.getHttpURI().getQuery();
        boolean tamper = query != null && query.matches("(.*&)?tamper([=&].*)?");
        return super.handle(request, tamper ? new Tampered(request, response) : response, callback);
    }

    private static final class Tampered extends Response.Wrapper {
        private final ByteArrayOutputStream held = new ByteArrayOutputStream();
        private final MessageDigest sha256 = MessageDigest.getInstance("SHA-256");

        Tampered(Request request, Response response) throws NoSuchAlgorithmException {
            super(request, response);
        }

        @Override
        public void write(boolean last, ByteBuffer content, Callback callback) {
            if (Objects.toString(getHeaders().get("Content-Type")).startsWith("text/event-stream")) {
                super.write(last, content == null ? null : changeEvent(content), callback);
                return;
            }
            if (content != null) {
                held.writeBytes(BufferUtil.toArray(content));
                content.position(content.limit());
            }
            if (!last) {
                callback.succeeded();
                return;
            }
            byte[] body = held.toByteArray();
            capitalizeOneLetter(body, 0);
            String digest = Base64.getEncoder().encodeToString(sha256.digest(body));
            getHeaders().put("Sporf-Digest", "sha-256=:" + digest + ":");
            super.write(true, ByteBuffer.wrap(body), callback);
        }

        private static ByteBuffer changeEvent(ByteBuffer content) {
            byte[] bytes = new byte[content.remaining()];
            content.get(bytes);
            int data = new String(bytes, ISO_8859_1).indexOf("data:");
            if (data >= 0) {
                capitalizeOneLetter(bytes, data + "data:".length());
            }
            return ByteBuffer.wrap(bytes);
        }

        private static void capitalizeOneLetter(byte[] body, int from) {
            for (int i = from; i < body.length; i++) {
                if (body[i] >= 'a' && body[i] <= 'z') {
                    body[i] = (byte) Character.toUpperCase(body[i]);
                    return;
                }
            }
        }
    }
}
