package dev.sporf.cryptoserver.internal.server;

import static dev.sporf.cryptoserver.internal.server.SettingsFile.integer;
import static dev.sporf.cryptoserver.internal.server.SettingsFile.members;
import static dev.sporf.cryptoserver.internal.server.SettingsFile.text;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.cryptoserver.internal.backend.Backend;
import dev.sporf.cryptoserver.internal.backend.Corretto;
import dev.sporf.cryptoserver.internal.backend.Dispatcher;
import dev.sporf.cryptoserver.internal.backend.HeldKey;
import dev.sporf.cryptoserver.internal.backend.Token;
import dev.sporf.cryptoserver.internal.wire.Limits;
import dev.sporf.internal.codec.Json;
import dev.sporf.internal.keys.Pem;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What {@code server.json} says. Reading it opens no key and no back end. */
record Config(
        String host,
        int port,
        int connections,
        Dispatcher.Settings work,
        Map<String, BackendEntry> backends,
        Map<String, KeyEntry> keys) {
    static final String FILE = "server.json";

    private static final int MAX_WORKERS = 256;
    private static final int MAX_SECRET_BYTES = 1024;

    /** Only the type pkcs11 has {@code token}. */
    record BackendEntry(String type, int workers, @Nullable TokenEntry token) {}

    record TokenEntry(Path config, Path pinFile, boolean accelerator) {}

    /** A key has a file, or else an alias. */
    record KeyEntry(
            boolean isForBatches,
            @Nullable Path file,
            @Nullable Path passphraseFile,
            String alias) {}

    static Config read(Path directory) throws IOException {
        return SettingsFile.read(directory.resolve(FILE), root -> {
            root.only(
                    "version", "host", "port", "connections", "queue", "check", "patienceSeconds", "backends", "keys");
            Map<String, BackendEntry> backends = new LinkedHashMap<>();
            members(root, "backends").forEach((name, json) -> backends.put(name, backend(json, directory)));
            root.get("backends").require(!backends.isEmpty() && backends.size() <= 16, "must have 1 to 16 members");
            Map<String, KeyEntry> keys = new LinkedHashMap<>();
            members(root, "keys").forEach((name, json) -> keys.put(name, key(json, directory)));
            return new Config(
                    root.find("host").map(SettingsFile::text).orElse("127.0.0.1"),
                    integer(root, "port", 0, 65_535, 7443),
                    integer(root, "connections", 1, 65_536, 256),
                    new Dispatcher.Settings(
                            integer(root, "queue", Limits.ARRAY_LENGTH, 65_536, 4096),
                            root.find("check").map(Json::fraction).orElse(0.01),
                            Duration.ofSeconds(integer(root, "patienceSeconds", 1, 3600, 5))),
                    backends,
                    keys);
        });
    }

    private static BackendEntry backend(Json json, Path directory) {
        String type = json.get("type").oneOf("jdk", "corretto", "pkcs11");
        int processors = Math.min(Runtime.getRuntime().availableProcessors(), MAX_WORKERS);
        int workers = integer(json, "workers", 1, MAX_WORKERS, processors);
        if (!type.equals("pkcs11")) {
            json.only("type", "workers");
            return new BackendEntry(type, workers, null);
        }
        json.only("type", "workers", "config", "pinFile", "accelerator");
        return new BackendEntry(
                type,
                workers,
                new TokenEntry(
                        path(json.get("config"), directory),
                        path(json.get("pinFile"), directory),
                        json.find("accelerator").map(Json::bool).orElse(false)));
    }

    private static KeyEntry key(Json json, Path directory) {
        boolean isForBatches = json.get("use").oneOf("batch", "raw").equals("batch");
        if (json.find("alias").isPresent()) {
            json.only("use", "alias");
            return new KeyEntry(isForBatches, null, null, text(json.get("alias")));
        }
        json.only("use", "file", "passphraseFile");
        return new KeyEntry(
                isForBatches,
                path(json.get("file"), directory),
                json.find("passphraseFile").map(file -> path(file, directory)).orElse(null),
                "");
    }

    private static Path path(Json json, Path directory) {
        return json.convert(text(json), directory::resolve);
    }

    List<Backend> openBackends() throws IOException {
        List<Backend> opened = new ArrayList<>();
        for (Map.Entry<String, BackendEntry> each : backends.entrySet()) {
            String name = each.getKey();
            int workers = each.getValue().workers;
            TokenEntry token = each.getValue().token;
            if (token != null) {
                opened.add(new Token(name, workers, token.config, secret(token.pinFile), token.accelerator));
            } else {
                opened.add(
                        each.getValue().type.equals("jdk") ? new Backend(name, workers) : new Corretto(name, workers));
            }
        }
        return opened;
    }

    /** Refuses one key under two names, since a grant of either would then reach the other. */
    Map<String, HeldKey> openKeys(List<Backend> opened) throws IOException {
        Map<String, HeldKey> held = new LinkedHashMap<>();
        Map<Object, String> names = new HashMap<>();
        for (Map.Entry<String, KeyEntry> each : keys.entrySet()) {
            HeldKey key = open(each.getKey(), each.getValue(), opened);
            String twin = names.put(key.identity(), each.getKey());
            if (twin != null) {
                throw new IOException("the keys " + twin + " and " + each.getKey()
                        + " are the same key; a key has one name, and is for batches or for raw use");
            }
            held.put(each.getKey(), key);
        }
        return held;
    }

    private static HeldKey open(String name, KeyEntry key, List<Backend> opened) throws IOException {
        try {
            if (key.file == null) {
                return HeldKey.fromTokens(key.alias, key.isForBatches, opened);
            }
            char[] passphrase = key.passphraseFile == null ? null : secret(key.passphraseFile);
            return HeldKey.fromFile(key.file, passphrase, key.isForBatches, opened);
        } catch (GeneralSecurityException | RuntimeException e) {
            throw new IOException("key " + name + ": " + e.getMessage(), e);
        }
    }

    /** Returns a file's first line. */
    private static char[] secret(Path file) throws IOException {
        String text = new String(Pem.readBytes(file, MAX_SECRET_BYTES, "a PIN or a passphrase"), UTF_8);
        return text.replace("\uFEFF", "")
                .lines()
                .findFirst()
                .filter(line -> !line.isEmpty())
                .orElseThrow(() -> new IOException(file + ": the first line is empty"))
                .toCharArray();
    }
}
