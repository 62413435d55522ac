package dev.sporf.servlet;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.IOException;
import java.util.Objects;

/** The stream that the application writes to. */
final class ProvingStream extends ServletOutputStream {
    private final ProvingResponse response;
    private final HeldBody body;
    private final Outlet.Binary outlet;

    ProvingStream(ProvingResponse response, HeldBody body, ServletOutputStream container) {
        this.response = response;
        this.body = body;
        this.outlet = new Outlet.Binary(container);
    }

    @SuppressWarnings("ReferenceEquality")
    boolean wraps(ServletOutputStream container) {
        return outlet.stream() == container;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        if (response.acceptsOutput()) {
            body.write(outlet, bytes, offset, length);
        }
    }

    @Override
    public void print(String text) throws IOException {
        if (response.dialect().printsInResponseCharset()) {
            write(String.valueOf(text).getBytes(response.getCharacterEncoding()));
        } else {
            super.print(text);
        }
    }

    @Override
    public void flush() throws IOException {
        if (response.acceptsOutput()) {
            body.flush(outlet.stream()::flush);
        }
    }

    @Override
    public void close() throws IOException {
        body.ending().close(outlet);
    }

    @Override
    public boolean isReady() {
        FramedBody framed = body.framed();
        return framed == null ? outlet.stream().isReady() : framed.isReady();
    }

    @Override
    public void setWriteListener(WriteListener listener) {
        Objects.requireNonNull(listener, "listener");
        try {
            body.goNonBlocking(outlet.stream());
        } catch (IOException e) {
            // The listener's first write meets the same fault.
            Services.clientLeft(e);
        }
        outlet.stream().setWriteListener(new ProvingListener(body, listener));
    }
}
