package dev.sporf.jmh.share;

import static java.nio.file.StandardOpenOption.WRITE;

import dev.sporf.share.ShareClient;
import java.io.BufferedReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** The downloading process. For each line, {@code TASK SIZE}, it does that task and says that it is done. */
record Client(Path folder, ShareClient client, URI origin, URI plain) {
    /** As many as a download hashes on, since cores that share hardware hash more slowly together. */
    private static final int HASHING_THREADS = 4;

    void obey(BufferedReader commands) throws Exception {
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        Path out = folder.resolve("download");
        for (String line = commands.readLine(); line != null; line = commands.readLine()) {
            String task = line.substring(0, line.indexOf(' '));
            String size = line.substring(task.length() + 1);
            switch (task) {
                case "plain" -> {
                    http.send(
                            HttpRequest.newBuilder(plain.resolve(size)).build(), HttpResponse.BodyHandlers.ofFile(out));
                    try (FileChannel file = FileChannel.open(out, WRITE)) {
                        file.force(true); // As a verified download does, before it gives the file its name.
                    }
                }
                case "hash" -> hash(Files.size(folder.resolve("shared").resolve(size + "-I")) / 2);
                default -> {
                    URI url = origin.resolve(ShareProcess.path(size + "-" + task));
                    if (client.download(url, out).run().sources().containsKey(url)) {
                        throw new IllegalStateException("the download fell back to the origin");
                    }
                }
            }
            System.out.println("done");
        }
    }

    private static void hash(long bytes) throws Exception {
        Callable<byte[]> share = () -> {
            byte[] block = new byte[1 << 20];
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            for (long done = 0; done < bytes / HASHING_THREADS; done += block.length) {
                for (int at = 0; at < block.length; at += 4096) { // Short calls reach the JVM's fastest code.
                    digest.update(block, at, 4096);
                }
            }
            return digest.digest();
        };
        ExecutorService threads = Executors.newFixedThreadPool(HASHING_THREADS);
        for (Future<byte[]> result : threads.invokeAll(Collections.nCopies(HASHING_THREADS, share))) {
            result.get();
        }
        threads.shutdown();
    }
}
