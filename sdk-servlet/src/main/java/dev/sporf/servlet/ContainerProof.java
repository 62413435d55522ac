package dev.sporf.servlet;

import dev.sporf.attest.internal.wire.Exchange;
import dev.sporf.attest.internal.wire.HeaderNames;
import dev.sporf.attest.internal.wire.SignatureBase;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.prover.internal.server.OpenProof;
import dev.sporf.prover.internal.server.RequestHints;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what a proof covers from the container's response, and puts the proof's headers on it. It is used under the
 * lock of its {@link HeldBody}. The request is read at the start, since the timer's thread may not touch it.
 */
final class ContainerProof implements HoldTimer.Waiter {
    /** How long a response without a proof waits to be counted, in case an error page takes its place. */
    private static final int ERROR_PAGE_MILLIS = 1000;

    private static final String POLICY = "content-security-policy";
    private static final String UNCOVERABLE = "a URL has characters that a signature cannot cover, so it has no proof";

    private final Services services;
    private final HttpServletResponse response;
    private final RequestFacts request;
    private final AtomicBoolean counted = new AtomicBoolean();

    private long limit = Long.MAX_VALUE;
    private long hashed;
    private @Nullable BodyDigest digest;
    private @Nullable OpenProof pending;

    ContainerProof(Services services, HttpServletRequest request, HttpServletResponse response) {
        this.services = services;
        this.response = response;
        this.request = RequestFacts.of(request, services.address());
    }

    String path() {
        return request.containerPath();
    }

    boolean isEventStream() {
        String type = response.getContentType();
        return type != null && type.regionMatches(true, 0, "text/event-stream", 0, "text/event-stream".length());
    }

    /** A container sends nothing past the declared length. Negative for none. */
    void limit(long declaredLength) {
        limit = declaredLength < 0 ? Long.MAX_VALUE : declaredLength;
    }

    /** Proves a response whose whole body is here. Returns false if it has no proof. */
    boolean prove(HeldBytes body) {
        if (!begin()) {
            return false;
        }
        byte[] sha256 = digestOfWhole(body);
        if (sha256 == null || isCutShort()) {
            return refuse("a body does not match its Content-Encoding or Content-Length, so it has no proof");
        }
        try {
            put(services.prover().prove(exchange(), sha256, hints()));
            return true;
        } catch (FormatException e) {
            return refuse(UNCOVERABLE);
        }
    }

    /** Promises a proof for a response that begins with these bytes. Returns false if it will have none. */
    boolean open(HeldBytes start) {
        if (hasNoBody()) {
            return prove(start);
        }
        if (!begin()) {
            return false;
        }
        update(start.array(), 0, start.size());
        try {
            // A coded body's digest is not its file's, whatever its length.
            boolean mayBeFile = limit != Long.MAX_VALUE && field("Content-Encoding") == null;
            pending = services.prover().open(exchange(), mayBeFile ? limit : -1, hints());
        } catch (FormatException e) {
            abandon();
            return refuse(UNCOVERABLE);
        }
        put(pending.headers());
        return true;
    }

    void update(byte[] bytes, int offset, int length) {
        int sent = (int) Math.max(0, Math.min(length, limit - hashed));
        if (digest != null && sent > 0) {
            digest.update(bytes, offset, sent);
            hashed += sent;
        }
    }

    /** Keeps the promise of {@link #open}. Returns false if the headers vouched for other bytes than were sent. */
    boolean close() {
        OpenProof promised = pending;
        pending = null;
        byte[] sha256 = takeDigest();
        if (promised == null) {
            return true;
        }
        if (sha256 == null || isCutShort()) {
            promised.abandon();
            return true;
        }
        return promised.finish(sha256);
    }

    /** The response goes out with no proof. */
    void withhold() {
        if (!response.isCommitted()) {
            Cors.extend(request.isPreflight(), response);
        }
        services.timer().start(this, ERROR_PAGE_MILLIS);
    }

    @Override
    public void timeUp() {
        if (counted.compareAndSet(false, true)) {
            services.prover().countUnproved();
        }
    }

    @Override
    public boolean mayBlock() {
        return false;
    }

    void replace() {
        counted.set(true);
        services.timer().cancel(this);
    }

    void abandon() {
        takeDigest();
        if (pending != null) {
            pending.abandon();
            pending = null;
        }
    }

    private boolean begin() {
        int status = response.getStatus();
        if (response.isCommitted() || status < HttpServletResponse.SC_OK) {
            timeUp();
            return false;
        }
        Cors.extend(request.isPreflight(), response);
        if (status == HttpServletResponse.SC_NOT_MODIFIED) {
            return false;
        }
        if (hasNoBody()) {
            limit = 0;
        }
        String coding = limit == 0 ? null : field("Content-Encoding");
        if (status == HttpServletResponse.SC_PARTIAL_CONTENT
                && coding != null
                && !coding.equalsIgnoreCase("identity")) {
            // No proof covers the coding, so the range could pass for the same range of the plain body.
            return refuse("a 206 is a range of a compressed body, which has no proof");
        }
        digest = BodyDigest.of(coding);
        if (digest == null) {
            return refuse("the application uses a Content-Encoding other than gzip and deflate, which has no proof");
        }
        return true;
    }

    private byte @Nullable [] digestOfWhole(HeldBytes body) {
        int sent = (int) Math.min(body.size(), limit);
        byte[] known = digest instanceof InflatingDigest
                ? null
                : services.prover().fileDigest(request.path(), body.array(), sent);
        if (known == null) {
            update(body.array(), 0, sent);
            return takeDigest();
        }
        digest = null;
        hashed = sent;
        return known;
    }

    private boolean refuse(String reason) {
        services.warnOnce(reason, path());
        timeUp();
        return false;
    }

    private boolean isCutShort() {
        return limit != Long.MAX_VALUE && hashed < limit;
    }

    private boolean hasNoBody() {
        return request.method().equals("HEAD") || services.dialect().dropsBody(response.getStatus());
    }

    private byte @Nullable [] takeDigest() {
        BodyDigest taken = digest;
        digest = null;
        return taken == null ? null : taken.finish();
    }

    private Exchange exchange() {
        Map<String, String> fields = new HashMap<>();
        for (String name : Exchange.COVERED) {
            String value = name.equals(Exchange.CONTENT_TYPE) ? contentType() : field(name);
            if (value != null) {
                fields.put(name, value);
                joinIfWrapped(name, value);
            }
        }
        if (fields.containsKey(POLICY) && services.dialect() == Dialect.TOMCAT) {
            dropRepeatedLines(POLICY);
        }
        return request.exchange(response.getStatus(), fields);
    }

    /** RFC 9421 wraps each line of a value that is not ASCII, and a browser sees only the lines joined. One line suits both. */
    private void joinIfWrapped(String name, String value) {
        if (!SignatureBase.isAscii(value) && response.getHeaders(name).size() > 1) {
            response.setHeader(name, value);
        }
    }

    /** Tomcat reports equal lines as one but sends them all, and two filters may well add the same policy. */
    private void dropRepeatedLines(String name) {
        List<String> lines = List.copyOf(response.getHeaders(name));
        response.setHeader(name, lines.get(0));
        lines.stream().skip(1).forEach(line -> response.addHeader(name, line));
    }

    private @Nullable String contentType() {
        String type = response.getContentType();
        if (type == null || services.dialect().dropsContentType(response.getStatus())) {
            return null;
        }
        String sent = services.dialect().fieldValue(type);
        return sent == null ? null : sent.trim();
    }

    /** The field as a client will read it: its lines, trimmed and joined. */
    private @Nullable String field(String name) {
        if (response.getHeader(name) == null) {
            return null;
        }
        String joined = null;
        for (String line : response.getHeaders(name)) {
            String sent = services.dialect().fieldValue(line);
            if (sent != null) {
                joined = joined == null ? sent.trim() : joined + ", " + sent.trim();
            }
        }
        return joined;
    }

    private RequestHints hints() {
        boolean isPublic = request.method().equals("GET") && Caching.isPublic(field("Cache-Control"), field("Vary"));
        return new RequestHints(request.nonce(), request.have(), isPublic);
    }

    private void put(Map<String, String> headers) {
        headers.forEach((name, value) -> {
            // These two are dictionaries, in which the application may have signatures of its own.
            if (name.equals(HeaderNames.SIGNATURE) || name.equals(HeaderNames.SIGNATURE_INPUT)) {
                response.addHeader(name, value);
            } else {
                response.setHeader(name, value);
            }
        });
    }
}
