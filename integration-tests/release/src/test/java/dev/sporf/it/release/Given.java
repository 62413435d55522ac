package dev.sporf.it.release;

import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.VerifyingKey;
import dev.sporf.attest.Policy;
import dev.sporf.attest.PreparedRequest;
import dev.sporf.attest.VerifiedResponse;
import dev.sporf.cryptoserver.CryptoClient;
import dev.sporf.messaging.Envelope;
import dev.sporf.messaging.InboxListener;
import dev.sporf.messaging.SenderTrust;
import dev.sporf.messaging.SequenceStore;
import dev.sporf.messaging.kafka.RejectionHandler;
import dev.sporf.messaging.kafka.TopicTrust;
import dev.sporf.messaging.kafka.VerifyingConsumer;
import jakarta.servlet.ServletContext;
import java.net.URI;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.slf4j.Logger;

/** The names that the manual's examples leave to their reader. Each example is compiled in a subclass. */
abstract class Given {
    interface Order {}

    interface History {
        void insert(Connection connection, Envelope envelope);
    }

    interface Kms {
        CompletableFuture<byte[]> sign(String key, byte[] data);
    }

    interface ProgressBar {
        void show(long done, long total);
    }

    record Received(PreparedRequest request, int status, Map<String, List<String>> headers, byte[] body) {}

    // Keys
    SigningKey key;
    KeyRing keys;
    Path publicKeyFile;
    char[] pin;
    Kms kms;
    CryptoClient client;
    Certificate certificate;

    // Messages and channels
    byte[] message;
    byte[] signature;
    byte[] text;
    byte[] bytes;
    VerifyingKey serverA;
    DataSource database;
    SequenceStore seen;
    SenderTrust senders;
    InboxListener listener;
    List<Envelope> stored;
    History history;
    Consumer<byte[]> transport;
    Consumer<String> screen;

    // Kafka
    VerifyingKey ordersKey;
    Map<String, Object> settings;
    Map<String, Object> producerConfig;
    Map<String, Object> consumerConfig;
    TopicTrust trust;
    RejectionHandler handler;
    VerifyingConsumer.Builder builder;
    Logger log;

    // Responses
    ServletContext servletContext;
    URI url;
    Path file;
    Policy policy;
    PreparedRequest request;
    VerifiedResponse<byte[]> response;
    int status;
    Map<String, List<String>> headers;
    byte[] body;
    List<Received> received;

    // Downloads
    SigningKey originKey;
    VerifyingKey originPub;
    SigningKey myKey;
    ServletContext rootContext;
    ProgressBar bar;
    int port;

    abstract void show(byte[] content);

    abstract void markAttested();
}
