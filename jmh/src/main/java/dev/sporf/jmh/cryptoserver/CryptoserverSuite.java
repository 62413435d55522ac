package dev.sporf.jmh.cryptoserver;

import com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.sporf.KeyRing;
import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import dev.sporf.VerificationException;
import dev.sporf.Verifier;
import dev.sporf.cryptoserver.CryptoClient;
import dev.sporf.cryptoserver.internal.server.Server;
import dev.sporf.cryptoserver.internal.server.Trial;
import dev.sporf.internal.keys.Pem;
import dev.sporf.internal.keys.PrivateKeyPem;
import dev.sporf.jmh.report.BenchmarkSuite;
import dev.sporf.jmh.report.Figure;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.Security;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * What it costs to have the key on a server. Client and server share this process and talk over mutual TLS on loopback,
 * so the remote side pays for both ends on the processors that the local side has to itself. A real network adds its
 * round trip to each array and each batch.
 *
 * <p>Local RSA is one thread for each processor on the provider's {@code Cipher}, without padding. Remote RSA is arrays
 * of 32, a few at a time and not blinded, whose every result both the server and the client check. One result of each
 * array is compared with the local one. Corretto's figures are left out where its library does not load.
 *
 * <p>A queue's turn signs 262,144 messages of 100 bytes with default settings, and ends by verifying the last. The
 * remote key is on the {@code jdk} back end, and the client verifies each head's signature.
 */
public final class CryptoserverSuite implements BenchmarkSuite {
    /** Four times a queue's capacity, so that the queue cannot hide a slow key by buffering. */
    private static final int MESSAGES_IN_TURN = 1 << 18;

    private static final String CONTEXT = "bench";
    private static final byte[] MESSAGE = new byte[100];

    private final List<Figure> figures = new ArrayList<>();
    private int warmUps;
    private int rounds;

    @Override
    public List<Figure> run(boolean quick) throws Exception {
        warmUps = quick ? 4 : 10;
        rounds = quick ? 5 : 12;
        Path folder = Files.createTempDirectory("sporf-cryptoserver");
        try {
            Trial.write(folder, List.of());
            try (Server server = Server.start(folder, null, 0);
                    CryptoClient client = connect(server, folder)) {
                warmTheTransport(client);
                rsa(
                        "RSA-2048, JDK",
                        client,
                        folder,
                        Security.getProvider("SunRsaSign"),
                        Security.getProvider("SunJCE"));
                queues(SigningKey.fromPem(folder.resolve("batch.key")), client.signingKey("batch"));
            }
            corretto(folder);
        } finally {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        return figures;
    }

    private static CryptoClient connect(Server server, Path folder) throws Exception {
        return CryptoClient.builder(server.address()).credentials(folder).build();
    }

    /** The contests make few calls, so gRPC would otherwise still be compiled during their rounds. */
    private void warmTheTransport(CryptoClient client) throws IOException {
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(3L * warmUps);
        try (SignQueue queue =
                SignQueue.builder(client.signingKey("batch"), CONTEXT).build()) {
            for (int i = 0; System.nanoTime() - end < 0; i++) {
                // Mostly empty arrays, which leave the compiler a processor.
                client.rsa("raw", Collections.nCopies(i % 64 == 0 ? 4 : 0, BigInteger.TEN))
                        .join();
                if (i % 16 == 0) {
                    queue.submit(MESSAGE).join();
                }
            }
        }
    }

    private void corretto(Path folder) throws Exception {
        AmazonCorrettoCryptoProvider provider = AmazonCorrettoCryptoProvider.INSTANCE;
        if (provider.getLoadingError() != null) {
            System.err.println("cryptoserver: the Amazon Corretto Crypto Provider does not load here, and is left out");
            return;
        }
        Path config = folder.resolve("server.json");
        Files.writeString(config, Files.readString(config).replace("jdk", "corretto"));
        try (Server server = Server.start(folder, null, 0);
                CryptoClient client = connect(server, folder)) {
            rsa("RSA-2048, Corretto", client, folder, provider, provider);
        }
    }

    private void rsa(String title, CryptoClient client, Path folder, Provider keys, Provider ciphers) throws Exception {
        byte[] der = Pem.read(folder.resolve("raw.key"), text -> PrivateKeyPem.decode(text, null));
        PrivateKey key = KeyFactory.getInstance("RSA", keys).generatePrivate(new PKCS8EncodedKeySpec(der));
        ExecutorService threads = Executors.newFixedThreadPool(RsaWork.THREADS);
        try {
            figures.addAll(
                    new RsaWork(client, ciphers, key, threads).contest(title).run(warmUps, rounds));
        } finally {
            threads.shutdown();
        }
    }

    private void queues(SigningKey localKey, SigningKey remoteKey) throws Exception {
        Verifier verifier = Verifier.of(KeyRing.of(localKey.verifyingKey()), CONTEXT);
        try (SignQueue local = SignQueue.builder(localKey, CONTEXT).build();
                SignQueue remote = SignQueue.builder(remoteKey, CONTEXT).build()) {
            Contest contest = new Contest(
                    "SignQueue, Ed25519",
                    "messages/s",
                    MESSAGES_IN_TURN,
                    () -> flood(local, verifier),
                    () -> flood(remote, verifier));
            figures.addAll(contest.run(warmUps, rounds));
            figures.add(meanBatch("local", local.stats()));
            figures.add(meanBatch("remote", remote.stats()));
        }
    }

    private static Figure meanBatch(String side, SignQueue.Stats stats) {
        double size = (double) stats.signed() / stats.publicKeyOperations();
        return Figure.of("SignQueue, Ed25519: mean " + side + " batch", "messages", size);
    }

    /** Answers come in order, so the last ends the turn. */
    private static void flood(SignQueue queue, Verifier verifier) throws VerificationException {
        for (int i = 1; i < MESSAGES_IN_TURN; i++) {
            var unused = queue.submit(MESSAGE);
        }
        verifier.verify(MESSAGE, queue.submit(MESSAGE).join());
        if (queue.stats().failed() > 0) {
            throw new IllegalStateException("some messages were not signed: " + queue.stats());
        }
    }
}
