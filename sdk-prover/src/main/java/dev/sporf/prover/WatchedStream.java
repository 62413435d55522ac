package dev.sporf.prover;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** A server's blocking stream, whose bytes pass a {@link RequestBody} on their way to the application. */
final class WatchedStream extends InputStream {
    private static final int PIECE_BYTES = 8192;

    private final RequestBody body;
    private final InputStream server;

    WatchedStream(RequestBody body, InputStream server) {
        this.body = body;
        this.server = server;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        int count;
        try {
            count = server.read(bytes, offset, length);
        } catch (IOException e) {
            body.fail();
            throw e;
        }
        if (!body.admit(ByteBuffer.wrap(bytes, offset, Math.max(count, 0)))) {
            throw new IOException("the request's body cannot be read once its response is proved");
        }
        if (count < 0) {
            body.end();
        }
        return count;
    }

    @Override
    public int available() throws IOException {
        return server.available();
    }

    /** The server's own stream is left for the server to close. */
    @Override
    public void close() {
        body.readOn(this::poll, true);
        body.stop();
    }

    /** Only a read finds the end of a stream, so this waits for as long as the server lets a read wait. */
    private int poll(Consumer<ByteBuffer> sink) throws IOException {
        if (body.mayAwaitContinue() && server.available() == 0) {
            return 0;
        }
        byte[] piece = new byte[PIECE_BYTES];
        int count = server.read(piece);
        if (count > 0) {
            sink.accept(ByteBuffer.wrap(piece, 0, count));
        }
        return count;
    }
}
