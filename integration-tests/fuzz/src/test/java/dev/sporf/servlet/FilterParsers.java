package dev.sporf.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.fuzz.Parser;
import dev.sporf.fuzz.Parts;
import dev.sporf.fuzz.Samples;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.prover.internal.http.BodyDigest;
import dev.sporf.prover.internal.http.Caching;
import dev.sporf.prover.internal.http.Cors;
import dev.sporf.prover.internal.http.SentFields;
import dev.sporf.prover.internal.server.WebSettings;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.InflaterInputStream;

/** What the filter reads of an application's responses and of its own settings, without a container. */
public final class FilterParsers {
    private static final String SETTINGS = """
            tpm=swtpm://127.0.0.1:2321
            origin=https://shop.example:8443/app,http://[::1]/app
            include=/a/*,*.js
            exclude=/b
            mode=spork
            time-server=http://127.0.0.1:8090/t/
            store=redis://:p@127.0.0.1:6379/0
            boot-pcrs=0-7,9
            app-pcr=13
            hold-millis=100
            proof-seconds=60""";

    private FilterParsers() {}

    public static List<Parser> all() throws IOException {
        ByteArrayOutputStream gzip = new ByteArrayOutputStream();
        ByteArrayOutputStream deflate = new ByteArrayOutputStream();
        for (OutputStream out : List.of(new GZIPOutputStream(gzip), new DeflaterOutputStream(deflate))) {
            try (out) {
                out.write(Samples.read("messaging/sequence-store.sql"));
            }
        }
        // Empty, with every optional part of a header.
        byte[] member = HexFormat.of().parseHex("1f8b081e0000000000ff02006162630064000000" + "0300" + "00".repeat(8));
        byte[] twoMembers = ByteBuffer.allocate(member.length + gzip.size())
                .put(member)
                .put(gzip.toByteArray())
                .array();
        return List.of(
                new Parser("gzip body", List.of(gzip.toByteArray(), twoMembers), input -> digest("gzip", input))
                        .refusesWith(FormatException.class),
                new Parser("deflate body", List.of(deflate.toByteArray()), input -> digest("deflate", input))
                        .refusesWith(FormatException.class),
                new Parser(
                        "header lists",
                        List.of(Parts.join("public, no-cache=\"a, private\"", "Accept-Encoding, Sporf-Nonce")),
                        input -> lists(new Parts(input))),
                new Parser(
                                "redirect",
                                List.of(
                                        Parts.join("../c/./d?e#f", "/a/b/"),
                                        Parts.join("//u@h/p", "/"),
                                        Parts.join("https://h/\\", "/")),
                                input -> redirect(new Parts(input)))
                        .refusesWith(IllegalStateException.class),
                new Parser(
                                "settings",
                                List.of(
                                        Parts.join(SETTINGS),
                                        Parts.join("tpm=software:k\npublic-path=/p/\nstatic=/s=.\nmeasure=.")),
                                FilterParsers::settings)
                        .refusesWith(IllegalArgumentException.class));
    }

    /** The digest is the same however the body is cut into writes, and is that of what the JDK inflates, if it can. */
    private static String digest(String coding, byte[] body) {
        byte[] whole = digest(coding, body, body.length);
        Parser.check(Arrays.equals(whole, digest(coding, body, 3)), "the digest depends on the writes");
        if (whole == null) {
            throw new FormatException("not " + coding);
        }
        InputStream coded = new ByteArrayInputStream(body);
        try (InputStream in = coding.equals("gzip") ? new GZIPInputStream(coded) : new InflaterInputStream(coded)) {
            byte[] plain = in.readNBytes(1 << 20);
            // The JDK stops without a word at a later member whose header has a wrong checksum.
            boolean isComparable = in.read() < 0 && new String(body, ISO_8859_1).indexOf("\037\213", 1) < 0;
            Parser.check(!isComparable || Arrays.equals(whole, Bytes.sha256(plain)), "the JDK inflates other bytes");
            return "inflated";
        } catch (IOException e) {
            return "a checksum is wrong, which is left to the client";
        }
    }

    private static byte[] digest(String coding, byte[] body, int step) {
        BodyDigest digest = BodyDigest.of(coding);
        for (int at = 0; at < body.length; at += step) {
            digest.update(body, at, Math.min(step, body.length - at));
        }
        return digest.finish();
    }

    private static Object lists(Parts parts) {
        String rules = parts.text(0);
        Parser.check(!Caching.isPublic(rules, parts.text(1) + ",Cookie"), "a response that varies by cookie is public");
        Parser.check(!Caching.isPublic("private," + rules, null), "a private response is public");
        String value = SentFields.plain(rules);
        Parser.check(value.indexOf('\n') < 0 && value.indexOf('\r') < 0, "a header's value has a line break");
        return Caching.isPublic(rules, Cors.withoutOurs(parts.text(1)));
    }

    private static String redirect(Parts parts) {
        var request = (HttpServletRequest) Proxy.newProxyInstance(
                FilterParsers.class.getClassLoader(),
                new Class<?>[] {HttpServletRequest.class},
                (proxy, method, arguments) -> "/" + parts.text(1));
        return Locations.needsContainersJudgement(parts.text(0), Dialect.JETTY)
                ? ""
                : new Locations(Dialect.JETTY, false).resolve(parts.text(0), request);
    }

    /** Parsing opens nothing that a setting names. */
    private static Object settings(byte[] input) {
        Map<String, String> given = new HashMap<>();
        new String(input, UTF_8)
                .lines()
                .map(line -> line.split("=", 2))
                .forEach(pair -> given.put(pair[0], pair[pair.length - 1]));
        return WebSettings.parse(FilterSettings.parse(given).prover(), "/app")
                .address()
                .endpoint();
    }
}
