package dev.sporf.servlet.tpm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sporf.attest.testing.Ports;
import dev.sporf.attest.testing.Programs;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** One boot under QEMU. Its only network is a port on this host's loopback address. */
final class Guest implements AutoCloseable {
    private final Path console;
    private final int port;
    private final Process tpm;
    private final Process qemu;

    Guest(GuestImage image, Path tpmState) throws IOException, InterruptedException {
        Programs.require("qemu-system-x86_64");
        console = tpmState.resolve("console");
        port = Ports.free();
        Path disk = image.disk();
        Files.deleteIfExists(tpmState.resolve("socket"));
        tpm = Programs.command(
                        tpmState, "swtpm", "socket", "--tpm2", "--tpmstate=dir=.", "--ctrl=type=unixio,path=socket")
                .redirectOutput(tpmState.resolve("output").toFile())
                .start();
        while (tpm.isAlive() && !Files.exists(tpmState.resolve("socket"))) {
            Thread.sleep(10);
        }
        ProcessBuilder command = Programs.command(
                tpmState,
                "qemu-system-x86_64",
                "-kernel",
                image.kernel(),
                "-append",
                "console=ttyS0 quiet panic=-1 root=/dev/nvme0n1 rw rootwait init=/lib/systemd/systemd ima_hash=sha256"
                        + " systemd.log_target=console",
                "-drive",
                "format=raw,if=none,id=disk,file=" + disk);
        String devices = "-accel tcg -M q35 -m 1024 -display none -monitor none -serial stdio -no-reboot"
                + " -device nvme,drive=disk,serial=1"
                + " -chardev socket,id=swtpm,path=socket -tpmdev emulator,id=tpm,chardev=swtpm -device tpm-tis,tpmdev=tpm"
                + " -device virtio-net-pci,netdev=net,romfile= -netdev user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:"
                + port + "-:" + GuestServer.PORT;
        command.command().addAll(List.of(devices.split(" ")));
        qemu = command.redirectOutput(console.toFile()).start();
    }

    URI url(String path) {
        return URI.create("http://127.0.0.1:" + port + path);
    }

    /** Waits for the console to show the text, and returns all that it has shown. */
    String await(String text) throws IOException, InterruptedException {
        while (true) {
            boolean running = qemu.isAlive();
            String shown = Files.readString(console, ISO_8859_1);
            if (shown.contains(text)) {
                return shown;
            }
            if (!running) {
                throw new IOException("the guest stopped:\n" + shown);
            }
            Thread.sleep(200);
        }
    }

    /** Types a command into root's shell, and waits until it has succeeded. */
    void run(String command) throws IOException, InterruptedException {
        qemu.getOutputStream().write((command + "; echo status=$?.\n").getBytes(ISO_8859_1));
        qemu.getOutputStream().flush();
        await("status=0.");
    }

    @Override
    public void close() {
        qemu.destroyForcibly().onExit().join();
        tpm.destroyForcibly().onExit().join();
    }
}
