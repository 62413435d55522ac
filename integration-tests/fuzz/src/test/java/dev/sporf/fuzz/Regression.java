package dev.sporf.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.internal.codec.Json;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.RSAPublicKey;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;

/** An input at the edge of a format, with the verdict that each language which reads it must give. */
record Regression(String name, Parser parser, byte[] input, boolean isAccepted) {
    static List<Regression> all() throws Exception {
        List<Regression> all = new ArrayList<>();
        Parser policy = Target.POLICIES.parser("policy");
        String plain = new String(Samples.read("state/policy.json"), ISO_8859_1);
        all.add(new Regression("UTF-16", policy, plain.getBytes(StandardCharsets.UTF_16), false));
        all.add(new Regression("UTF-16 with no mark", policy, plain.getBytes(StandardCharsets.UTF_16LE), false));
        Map.of(
                        "\"name\": \"\303\251\"",
                        true,
                        "\"name\": \"\351\"",
                        false,
                        "\"name\": \"\"",
                        false,
                        "\"serial\": 10",
                        true,
                        "\"serial\": 1e1",
                        false,
                        "\"serial\": 10.0",
                        false)
                .forEach((member, ok) -> all.add(
                        new Regression(member, policy, Parts.join("{" + member + "," + plain.substring(1)), ok)));
        for (Map.Entry<String, Boolean> path : Map.of(
                        "/%41/", true, "/%4/", false, "/a|b/", false, "/" + "a".repeat(1023) + "/", false)
                .entrySet()) {
            all.add(new Regression("endpoint", policy, entry("endpoint", path.getKey()), path.getValue()));
        }
        all.add(new Regression("long host", policy, entry("origins", List.of("http://" + "a".repeat(254))), false));
        all.add(new Regression("RSA", policy, entry("keys", List.of(rsa(8192, 65_537))), true));
        all.add(new Regression("RSA, too large", policy, entry("keys", List.of(rsa(8200, 65_537))), false));
        all.add(new Regression("RSA, exponent 1", policy, entry("keys", List.of(rsa(2048, 1))), false));
        all.add(new Regression("RSA, long exponent", policy, entry("keys", List.of(rsa(2048, (1L << 32) + 1))), false));
        byte[] oddParameters = rsa(2048, 65_537);
        oddParameters[17] = 0x15; // It was the tag of NULL.
        all.add(new Regression("RSA, odd parameters", policy, entry("keys", List.of(oddParameters)), false));
        byte[] longForm = HexFormat.of()
                .parseHex("30812a"
                        + HexFormat.of()
                                .formatHex(Samples.key("ed25519").toDer())
                                .substring(4));
        all.add(new Regression("enrolment key in BER", policy, entry("enrolmentKeys", List.of(longForm)), false));

        byte[] emptyKey = Parts.join("-----BEGIN RSA PUBLIC KEY-----\n-----END RSA PUBLIC KEY-----\n");
        all.add(new Regression("an empty key", Target.KEYS.parser("public key"), emptyKey, false));

        Parser log = Target.LOGS.parser("log");
        all.add(new Regression(
                "PCR 2^31 - 1",
                log,
                LogEntry.of(Integer.MAX_VALUE, new byte[32], "/a").toBytes(),
                true));
        all.add(new Regression(
                "PCR 2^31",
                log,
                LogEntry.of(Integer.MIN_VALUE, new byte[32], "/a").toBytes(),
                false));

        Parser headers = Target.HEADERS.parser("headers");
        String response = new String(headers.seeds.get(1), ISO_8859_1);
        all.add(new Regression("a decimal", headers, Parts.join(response.replace(", v;*j", ", v=1.5")), true));
        all.add(new Regression("a date", headers, Parts.join(response.replace(", v;*j", ", v=@1")), false));

        // What is accepted here must not be reported: the oracle holds it to what the seed says.
        all.add(evidence("a user in the URL", "/orders/7", "https://", "https://bank.example@", true));
        all.add(evidence("a static file's query", "/logo.txt", "/logo.txt", "/logo.txt?paid=yes", true));
        all.add(evidence(
                "a field that is not covered",
                "unencoded-digest",
                "\"headers\": {",
                "\"headers\": {\"content-digest\": \"paid\",",
                true));
        all.add(evidence(
                "a field that is not read",
                "/orders/7",
                "\"headers\": {",
                "\"headers\": {\"x-paid\": \"yes\",",
                false));
        all.add(evidence("half a character", "/orders/7", "/orders/7", "/orders/\\ud800", false));
        all.add(evidence("a field in capitals", "/orders/7", "content-type\":", "Content-Type\":", false));
        all.add(evidence("no certificates", "/logo.txt", ",\n  \"certificates\": { }", "", false));

        // As a tree, this takes over 100 MiB.
        String wide = "{\"a\":[" + "{},".repeat(1_900_000) + "{}]}";
        all.add(new Regression("a wide wrapper", Target.POLICIES.parser("signed policy"), Parts.join(wide), false));
        all.add(new Regression("wide evidence", Target.EVIDENCE.parser("evidence"), Parts.join(0, wide), false));
        return all;
    }

    private static byte[] entry(String member, Object value) throws IOException {
        JsonNode policy = Samples.json("state/policy.json");
        policy.withObject("/servers/0").putPOJO(member, value);
        return Json.toBytes(policy);
    }

    private static byte[] rsa(int bits, long exponent) throws IOException {
        var key = new RSAPublicKey(BigInteger.ONE.setBit(bits - 1), BigInteger.valueOf(exponent));
        return new SubjectPublicKeyInfo(
                        new AlgorithmIdentifier(PKCSObjectIdentifiers.rsaEncryption, DERNull.INSTANCE), key)
                .getEncoded();
    }

    private static Regression evidence(String name, String path, String before, String after, boolean isAccepted)
            throws Exception {
        Parser parser = Target.EVIDENCE.parser("evidence");
        String seed = parser.seeds.stream()
                .map(bytes -> new String(bytes, ISO_8859_1))
                .filter(text -> text.contains(path) && text.contains(before))
                .findFirst()
                .orElseThrow();
        return new Regression(name, parser, Parts.join(seed.replace(before, after)), isAccepted);
    }
}
