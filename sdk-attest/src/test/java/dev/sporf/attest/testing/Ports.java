package dev.sporf.attest.testing;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Loopback ports for other programs. They lie below those that the system hands out, so none is lost before its use. */
public final class Ports {
    private static final int FIRST = 20_000;
    private static final int PAIRS = 5_000;

    /** Random, since the tests of several modules run at once. */
    private static int next = ThreadLocalRandom.current().nextInt(PAIRS);

    private Ports() {}

    /** The port after it is free too, since tpm2-tools expects a TPM's control port there. */
    public static synchronized int free() throws IOException {
        for (int tried = 0; tried < PAIRS; tried++) {
            int port = FIRST + 2 * (next++ % PAIRS);
            if (isFree(port) && isFree(port + 1)) {
                return port;
            }
        }
        throw new BindException("no free port from " + FIRST);
    }

    private static boolean isFree(int port) throws IOException {
        try {
            new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
            return true;
        } catch (BindException taken) {
            return false;
        }
    }
}
