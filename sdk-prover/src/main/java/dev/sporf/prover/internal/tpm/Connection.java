package dev.sporf.prover.internal.tpm;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.time.Duration;
import tss.Tpm;
import tss.TpmDevice;
import tss.tpm.TPM_CC;
import tss.tpm.TPM_RC;

/**
 * What TSS.Java sends its commands through. Left to itself, that library waits and retries without limit and prints
 * errors, so it is shown only successes: anything else leaves here as an {@link UncheckedIOException}.
 */
final class Connection extends TpmDevice {
    /** A chip searches for the primes of an RSA key each time that it derives one, which can take a minute. */
    private static final int KEY_CREATION_FACTOR = 12;

    private static final int CODE_OFFSET = 6;

    final Tpm commands = new Tpm();
    private final TpmTransport transport;
    private final Duration timeout;
    private byte[] response = new byte[0];
    private boolean broken;

    Connection(TpmTransport transport, Duration timeout) {
        this.transport = transport;
        this.timeout = timeout;
        commands._setDevice(this);
    }

    @Override
    public void dispatchCommand(byte[] command) {
        try {
            response = exchange(command);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private byte[] exchange(byte[] command) throws IOException {
        int commandCode = ByteBuffer.wrap(command).getInt(CODE_OFFSET);
        Duration limit = timeout.multipliedBy(commandCode == TPM_CC.CreatePrimary.toInt() ? KEY_CREATION_FACTOR : 1);
        Deadline deadline = new Deadline(limit);
        while (true) {
            byte[] answer;
            broken = true;
            try {
                answer = transport.exchange(command, deadline);
            } catch (InterruptedIOException e) {
                String name = TPM_CC.fromInt(commandCode).name();
                throw new IOException("did not answer TPM2_" + name + " within " + limit.toMillis() + " ms", e);
            } catch (SocketException | UnknownHostException e) {
                throw new IOException("cannot be reached: " + e.getMessage(), e);
            }
            broken = false;
            int code = ByteBuffer.wrap(answer).getInt(CODE_OFFSET);
            if (code == 0) {
                return answer;
            }
            TpmRefusal refusal = new TpmRefusal(commandCode, code);
            if (!refusal.is(TPM_RC.RETRY, TPM_RC.YIELDED, TPM_RC.TESTING, TPM_RC.NV_RATE) || !deadline.pause()) {
                throw refusal;
            }
        }
    }

    /** Whether a response may still be on its way, so that no further command can be sent. */
    boolean isBroken() {
        return broken;
    }

    /** The latest successful response, whole. */
    @Override
    public byte[] getResponse() {
        return response;
    }

    @Override
    public boolean responseReady() {
        return true;
    }

    @Override
    public boolean connect() {
        return true; // The transport connects with its first command.
    }

    @Override
    public void close() {
        transport.close();
    }
}
