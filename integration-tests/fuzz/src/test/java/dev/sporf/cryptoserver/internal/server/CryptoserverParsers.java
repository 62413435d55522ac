package dev.sporf.cryptoserver.internal.server;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.TEN;
import static java.math.BigInteger.TWO;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.sporf.cryptoserver.internal.backend.Backend;
import dev.sporf.cryptoserver.internal.backend.Dispatcher;
import dev.sporf.cryptoserver.internal.backend.HeldKey;
import dev.sporf.cryptoserver.internal.wire.CryptoserverGrpc;
import dev.sporf.cryptoserver.internal.wire.HeadRequest;
import dev.sporf.cryptoserver.internal.wire.KeyRequest;
import dev.sporf.cryptoserver.internal.wire.LeavesRequest;
import dev.sporf.cryptoserver.internal.wire.ModExpRequest;
import dev.sporf.cryptoserver.internal.wire.MultiModExpRequest;
import dev.sporf.cryptoserver.internal.wire.Numbers;
import dev.sporf.cryptoserver.internal.wire.RsaFactors;
import dev.sporf.cryptoserver.internal.wire.RsaRequest;
import dev.sporf.cryptoserver.internal.wire.SignRequest;
import dev.sporf.fuzz.Parser;
import dev.sporf.fuzz.Samples;
import dev.sporf.internal.format.Head;
import io.grpc.ServerServiceDefinition;
import io.grpc.StatusException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** The cryptoserver's requests, the heads in them, and its two files. */
public final class CryptoserverParsers {
    private static final Path FILES = Samples.ROOT.resolve("cryptoserver/src/test/resources/version-1");
    private static final Rights CALLER = new Rights(
            "shop",
            Set.of(Rights.MODEXP, Rights.RSA),
            Map.of(
                    "batch", new Rights.Grant(Set.of(Rights.HEADS, Rights.MERGE), List.of("orders")),
                    "raw", new Rights.Grant(Set.of(Rights.SIGN, Rights.RSA), List.of())));

    private final ServerServiceDefinition service;

    /** The queue is closed, since one valid request can be minutes of arithmetic. */
    private CryptoserverParsers() throws IOException, GeneralSecurityException {
        List<Backend> backends = List.of(new Backend("java", 1));
        Map<String, HeldKey> keys = Map.of(
                "batch", HeldKey.fromFile(Samples.path("keys/ed25519.key"), null, true, backends),
                "raw", HeldKey.fromFile(Samples.path("keys/rsa-pss.key"), null, false, backends));
        var settings = new Dispatcher.Settings(4096, 0, Duration.ofHours(1));
        Dispatcher closed = new Dispatcher(backends, keys.values(), settings, serving -> {});
        closed.close();
        service = FieldLimit.on(new Service(keys, closed));
    }

    public static List<Parser> all() throws IOException, GeneralSecurityException {
        byte[] keyId = Samples.key("ed25519").id().toBytes();
        byte[] head = new Head(Head.MERKLE, keyId, "orders", new byte[16], 3, new byte[32]).toBytes();
        List<Parser> all = new ArrayList<>(new CryptoserverParsers().requests(head));
        all.add(Parser.canonical(
                        "head", List.of(head), input -> Head.parse(input).toBytes())
                .refusesWith(IllegalArgumentException.class));
        Path folder = Samples.scratch();
        Config config = Config.read(FILES);
        all.add(file(folder, Config.FILE, () -> Config.read(folder)));
        all.add(file(folder, Rights.FILE, () -> Rights.read(folder, config)));
        return all;
    }

    private static Parser file(Path folder, String name, Callable<Object> reader) throws IOException {
        return new Parser(name, List.of(Files.readAllBytes(FILES.resolve(name))), input -> {
                    Files.write(folder.resolve(name), input);
                    return reader.call();
                })
                .refusesWith(IOException.class);
    }

    private List<Parser> requests(byte[] head) {
        ByteString hash = ByteString.copyFrom(new byte[32]);
        List<ByteString> numbers = Numbers.encode(List.of(TWO, TEN.pow(200)));
        var power = ModExpRequest.newBuilder()
                .addAllBases(numbers)
                .setExponent(Numbers.encode(TEN.negate()))
                .setModulus(odd(8191));
        var factors = RsaFactors.newBuilder().setP(odd(512)).setQ(odd(513)).setPublicExponent(odd(16));
        var rsa = RsaRequest.newBuilder().addAllInputs(numbers);
        return List.of(
                method(
                        "GetKey",
                        KeyRequest.newBuilder().setKey("batch"),
                        KeyRequest.newBuilder().setKey("raw")),
                method("SignHead", HeadRequest.newBuilder().setKey("batch").setHead(ByteString.copyFrom(head))),
                method(
                        "SignLeaves",
                        LeavesRequest.newBuilder()
                                .setKey("batch")
                                .setContext("orders")
                                .addAllLeaves(List.of(hash, hash))),
                method(
                        "Sign",
                        SignRequest.newBuilder()
                                .setKey("raw")
                                .setAlgorithm("SHA256withRSA")
                                .setData(hash)),
                method("ModExp", power),
                method(
                        "MultiModExp",
                        MultiModExpRequest.newBuilder().addPowers(power).addPowers(power)),
                method("RsaCrt", rsa.clone().setKey("raw"), rsa.setFactors(factors)));
    }

    private static ByteString odd(int topBit) {
        return Numbers.encode(ONE.setBit(topBit));
    }

    /** The seeds use all that the caller is granted, so no other key or context may get through. */
    private Parser method(String name, Message.Builder... seeds) {
        var method = service.getMethod(CryptoserverGrpc.SERVICE_NAME + "/" + name);
        var parser = seeds[0].build().getParserForType();
        List<byte[]> bytes =
                Stream.of(seeds).map(seed -> seed.build().toByteArray()).toList();
        return new Parser(name, bytes, input -> {
                    DirectCall.make(method, CALLER, input);
                    return grantUsedBy(parser.parseFrom(input));
                })
                .refusesWith(StatusException.class)
                .authenticates();
    }

    private static Object grantUsedBy(Message request) {
        if (request instanceof HeadRequest signing) {
            return List.of(
                    signing.getKey(),
                    Head.parse(signing.getHead().toByteArray()).context());
        }
        return Stream.of("key", "context")
                .map(request.getDescriptorForType()::findFieldByName)
                .map(field -> field == null ? "" : request.getField(field))
                .toList();
    }
}
