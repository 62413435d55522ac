package dev.sporf.attest.internal.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.sporf.VerifyingKey;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.internal.codec.Json;
import dev.sporf.internal.files.WholeFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;

/** The highest serial seen for one release key and name. Processes may share the folder: the serial only rises. */
final class SerialFile {
    private static final String KIND = "serial";

    private final Path folder;
    private final Path file;
    private final String name;

    SerialFile(Path folder, VerifyingKey releaseKey, String name) {
        byte[] id = Bytes.sha256(releaseKey.toDer(), name.getBytes(UTF_8));
        this.folder = folder;
        this.file = folder.resolve(HexFormat.of().formatHex(id, 0, 16) + ".json");
        this.name = name;
    }

    /** A damaged file is an error, not a fresh start: that would allow a rollback. */
    long highest() throws IOException {
        try {
            return Json.parse(WholeFiles.read(file, 1), 1, file.toString())
                    .document(KIND, "name", "serial")
                    .get("serial")
                    .integer(0, Json.MAX_INTEGER);
        } catch (NoSuchFileException e) {
            return 0;
        }
    }

    void raiseTo(long serial) throws IOException {
        Files.createDirectories(folder);
        // A file lock excludes other processes, but throws if this one has it.
        synchronized (SerialFile.class) {
            try (FileChannel lock = FileChannel.open(folder.resolve("lock"), CREATE, WRITE)) {
                lock.lock();
                if (serial > highest()) {
                    WholeFiles.replace(
                            file,
                            Json.toBytes(
                                    Json.newDocument(KIND).put("name", name).put("serial", serial)));
                }
            }
        }
    }
}
