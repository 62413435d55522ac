package dev.sporf.prover.internal.tpm;

import dev.sporf.internal.threads.Daemons;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A TPM's device file. A call into its driver can be neither timed out nor interrupted, so all calls are made on a
 * worker thread that the caller can give up on. A client's transports share one worker: a chip that hangs holds one
 * thread however often it is tried, and a command that was given up still comes before any later one.
 */
final class DeviceTransport implements TpmTransport {
    private final Path path;
    private final ThreadPoolExecutor worker;
    private volatile @Nullable RandomAccessFile file;
    private volatile boolean started;

    DeviceTransport(Path path, ThreadPoolExecutor worker) {
        this.path = path;
        this.worker = worker;
    }

    /** Its thread ends when idle, so it needs no shutdown. */
    static ThreadPoolExecutor newWorker() {
        return new ThreadPoolExecutor(0, 1, 15, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> {
            Thread thread = Daemons.create("tpm", task);
            thread.setContextClassLoader(null);
            return thread;
        });
    }

    @Override
    public byte[] exchange(byte[] command, Deadline deadline) throws IOException {
        FutureTask<byte[]> task = new FutureTask<>(() -> {
            RandomAccessFile device = open();
            device.write(command);
            return TpmTransport.readResponse(device::read);
        });
        worker.execute(task);
        try {
            return task.get(deadline.remainingMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } catch (TimeoutException e) {
            throw new InterruptedIOException();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("was abandoned by an interrupted thread", e);
        } finally {
            if (!worker.remove(task)) {
                started = true;
            }
        }
    }

    private RandomAccessFile open() throws IOException {
        RandomAccessFile device = file;
        if (device == null) {
            // Opening would create a file that is missing, and a command would overwrite one that is not a device.
            if (!Files.exists(path)) {
                throw new IOException("does not exist");
            }
            if (!Files.readAttributes(path, BasicFileAttributes.class).isOther()) {
                throw new IOException("is not a device");
            }
            if (!Files.isWritable(path)) {
                throw new IOException(
                        "cannot be opened: permission denied. This user needs the device's group, usually tss");
            }
            device = new RandomAccessFile(path.toFile(), "rw");
            file = device;
        }
        return device;
    }

    @Override
    public void close() {
        if (started) {
            worker.execute(this::closeFile);
        }
    }

    private void closeFile() {
        RandomAccessFile device = file;
        try {
            if (device != null) {
                device.close();
            }
        } catch (IOException ignored) {
            // The kernel frees what the file held in any case.
        }
    }
}
