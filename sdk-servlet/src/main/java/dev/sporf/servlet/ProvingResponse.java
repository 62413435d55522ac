package dev.sporf.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** The response that the application sees: the calls that write, drop or end the body. */
final class ProvingResponse extends HeaderGuard {
    private final ResponseLifecycle lifecycle;
    private final ContainerHead head;
    private final HeldBody body;
    private @Nullable ProvingStream stream;
    private @Nullable ProvingWriter writer;
    private @Nullable Charset charset;
    private boolean hasEnded;

    ProvingResponse(ResponseLifecycle lifecycle, ContainerHead head, HeldBody body) {
        super(head.response, body);
        this.head = head;
        this.lifecycle = lifecycle;
        this.body = body;
    }

    ResponseLifecycle lifecycle() {
        return lifecycle;
    }

    Dialect dialect() {
        return lifecycle.dialect();
    }

    /** Asked before each write and flush. */
    boolean acceptsOutput() {
        lifecycle.checkWatched();
        return !hasEnded;
    }

    @Override
    public ServletOutputStream getOutputStream() throws IOException {
        ServletOutputStream container = super.getOutputStream();
        if (stream == null || !stream.wraps(container)) {
            stream = new ProvingStream(this, body, container);
        }
        return stream;
    }

    @Override
    public PrintWriter getWriter() throws IOException {
        if (body.ending().isFinished() && stream == null) {
            // The container's writer would change the Content-Type under the proof, or be refused after our close.
            return writer != null ? writer : new PrintWriter(Writer.nullWriter());
        }
        if (stream == null && writer == null) {
            // The container would add a charset to a Content-Type that counts as sent.
            body.settle();
        }
        PrintWriter container = super.getWriter();
        if (writer == null || !writer.wraps(container)) {
            if (charset == null || !dialect().keepsFirstCharset()) {
                // Jetty names no charset for an image type, and then writes ISO-8859-1.
                String name = getCharacterEncoding();
                charset = name.isEmpty() ? ISO_8859_1 : Charset.forName(name);
            }
            writer = new ProvingWriter(this, body, container, charset);
        }
        return writer;
    }

    @Override
    public void flushBuffer() throws IOException {
        if (acceptsOutput()) {
            body.flush(super::flushBuffer);
        }
    }

    @Override
    public void setBufferSize(int size) {
        if (lifecycle.isIncluding()) {
            return;
        }
        checkNotCommitted();
        if (body.isHeld() && !body.isEmpty()) {
            throw new IllegalStateException("the buffer size cannot change once the body is begun");
        }
        super.setBufferSize(size);
    }

    @Override
    public void resetBuffer() {
        checkNotCommitted();
        super.resetBuffer();
        discard();
    }

    @Override
    public void reset() {
        checkNotCommitted();
        super.reset();
        if (!lifecycle.isIncluding()) {
            discard();
            lengthDeclared(-1);
            localeSet(false);
            stream = null;
            writer = null;
        }
    }

    private void discard() {
        body.discard();
        if (writer != null) {
            writer.restart();
        }
    }

    @Override
    void lengthDeclared(long length) {
        try {
            if (!lifecycle.isIncluding()) {
                body.declareLength(length);
            }
        } catch (IOException e) {
            Services.clientLeft(e);
        }
    }

    @Override
    void localeSet(boolean isSet) {
        if (!lifecycle.isIncluding()) {
            head.localeSet(isSet);
        }
    }

    @Override
    public void sendError(int status) throws IOException {
        if (!sendsNotModified(status)) {
            beforeError(status);
            super.sendError(status);
        }
    }

    @Override
    public void sendError(int status, @Nullable String message) throws IOException {
        if (!sendsNotModified(status)) {
            beforeError(status);
            super.sendError(status, message);
        }
    }

    /** Jetty's file servlet sends its 304 as an error, which would leave with no proof. */
    private boolean sendsNotModified(int status) throws IOException {
        if (status != SC_NOT_MODIFIED || !lifecycle.namesValidators() || lifecycle.isIncluding() || !body.isHeld()) {
            return false;
        }
        resetBuffer();
        endWith(status);
        return true;
    }

    private void beforeError(int status) {
        boolean interim = status >= SC_CONTINUE && status < SC_OK;
        if (interim || lifecycle.isIncluding()) {
            return;
        }
        // Jetty takes -1 as an order to drop the connection, committed or not.
        if (status != -1) {
            checkNotCommitted();
            discard();
        }
        lifecycle.giveUp();
        if (status == SC_REQUEST_ENTITY_TOO_LARGE) {
            lifecycle.skipUpload();
        }
    }

    @Override
    public void sendRedirect(String location) throws IOException {
        if (leavesRedirectToContainer(location)) {
            super.sendRedirect(location);
        } else {
            redirect(location, SC_FOUND, true);
        }
    }

    @Override
    public void sendRedirect(String location, int status) throws IOException {
        sendRedirect(location, status, true);
    }

    @Override
    public void sendRedirect(String location, boolean clearBuffer) throws IOException {
        sendRedirect(location, SC_FOUND, clearBuffer);
    }

    @Override
    public void sendRedirect(String location, int status, boolean clearBuffer) throws IOException {
        if (leavesRedirectToContainer(location)) {
            super.sendRedirect(location, status, clearBuffer);
        } else {
            redirect(location, status, clearBuffer);
        }
    }

    private boolean leavesRedirectToContainer(String location) {
        if (lifecycle.isIncluding()) {
            return true;
        }
        checkNotCommitted();
        lifecycle.checkWatched();
        if (Locations.needsContainersJudgement(location, dialect())) {
            lifecycle.giveUp();
        }
        return !body.isHeld();
    }

    /** A container would choose the Location and commit in one step, which leaves no moment to sign. */
    private void redirect(String location, int status, boolean clearBuffer) throws IOException {
        if (clearBuffer) {
            resetBuffer();
            if (containsHeader("Content-Length")) {
                setContentLength(0);
            }
        }
        setHeader("Location", lifecycle.location(location));
        endWith(status);
    }

    private void endWith(int status) throws IOException {
        setStatus(status);
        hasEnded = true;
        body.ending().close();
    }

    @Override
    public ServletResponse getResponse() {
        if (!body.ending().isFinished() && dialect().isSuspendingAfterForward()) {
            try {
                lifecycle.forwardEnded();
            } catch (IOException e) {
                Services.clientLeft(e);
            }
        }
        return super.getResponse();
    }
}
