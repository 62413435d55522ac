package dev.sporf.servlet;

import jakarta.servlet.WriteListener;
import java.io.IOException;

/** Stands before the application's listener, so that a {@link FramedBody} can send what it owes first. */
final class ProvingListener implements WriteListener {
    private final HeldBody body;
    private final WriteListener application;
    private volatile boolean called;

    ProvingListener(HeldBody body, WriteListener application) {
        this.body = body;
        this.application = application;
    }

    @Override
    public void onWritePossible() throws IOException {
        boolean isFirst = !called;
        called = true;
        FramedBody framed = body.framed();
        if (framed == null || framed.resume(isFirst)) {
            application.onWritePossible();
        }
    }

    @Override
    public void onError(Throwable cause) {
        FramedBody framed = body.framed();
        if (framed == null || framed.fail()) {
            application.onError(cause);
        }
    }
}
