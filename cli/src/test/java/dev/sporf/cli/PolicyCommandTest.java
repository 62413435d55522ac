package dev.sporf.cli;

import static dev.sporf.cli.QuoteAndLogTest.assertFails;
import static dev.sporf.cli.Run.sporf;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.attest.internal.policy.ServerEntry;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.internal.keys.Pem;
import dev.sporf.prover.internal.attester.LogWriter;
import dev.sporf.prover.internal.tpm.SoftwareQuoter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PolicyCommandTest {
    private static final String A = hex("a");
    private static final String B = hex("b");

    @TempDir
    Path folder;

    private Path key;

    @BeforeEach
    void makeKey() throws IOException {
        byte[] spki =
                SoftwareQuoter.open(folder.resolve("node.key")).attestationKey().getEncoded();
        key = write("node.pem", Pem.encode("PUBLIC KEY", spki));
    }

    private static String hex(String content) {
        return HexFormat.of().formatHex(Bytes.sha256(content.getBytes(UTF_8)));
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private Run create(Object... options) {
        return sporf(Stream.concat(
                        Stream.of("policy", "create", "--origin", "https://shop.example", "--key", key),
                        Arrays.stream(options))
                .toArray());
    }

    private static ServerEntry entry(Run run) {
        assertThat(run.status()).as(run.err()).isZero();
        return PolicyFile.parse(run.bytes()).servers().get(0);
    }

    private static List<String> digests(Run run) {
        return entry(run).files().keySet().stream().map(Object::toString).toList();
    }

    @Test
    void theLargestPolicyIsSignedInASmallHeap() throws Exception {
        StringBuilder files = new StringBuilder("\"files\": {");
        for (int i = 0; i < 200_000; i++) {
            files.append('"')
                    .append(hex("n" + i))
                    .append("\": \"/usr/lib/x86_64-linux-gnu/some-package/lib/a-library-");
            files.append(i).append(".so\",");
        }
        String small = create("--sums", write("sums", A + "  a\n")).out();
        Path draft = write("draft.json", small.replace("\"files\": {", files));
        sporf("keygen", folder.resolve("release"));
        Path real = write("real.json", "");
        Path link = Files.createSymbolicLink(folder.resolve("policy.json"), real);
        Path log = folder.resolve("log");

        int status = Run.inHeap(
                "256m",
                log,
                "policy",
                "sign",
                draft,
                "--key",
                folder.resolve("release.key"),
                "--name",
                "shop",
                "--serial",
                1,
                "--days",
                1,
                "--out",
                link);
        assertThat(log).content().startsWith("signed shop");
        assertThat(status).isZero();
        assertThat(link).isSymbolicLink();
        assertThat(Files.size(real)).isGreaterThan(Files.size(draft));
    }

    private Path archive(String name, String... entries) throws IOException {
        Path file = folder.resolve(name);
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
            for (String entry : entries) {
                zip.putNextEntry(new ZipEntry(entry));
                zip.write(entry.getBytes(UTF_8));
            }
        }
        return file;
    }

    @Test
    void aJdkAnAgentAnOptionAndAValueAreApprovedAsAServerMeasuresThem() throws IOException {
        Path salt = write("salt", A);
        Path jar = archive("otel.jar", "Agent.class");
        Path home = Files.createDirectories(folder.resolve("jdk/lib")).getParent();
        Files.writeString(home.resolve("lib/modules"), "classes");
        Files.writeString(home.resolve("lib/cacerts"), "differs by host");
        Path old = write("old.json", create("--sums", write("sums", A)).out());
        String jvm = "--jdk %s --agent %s=key=SECRET --jvm-option=-Xmx1g --jvm-option=-Xverify:none --value iban=SECRET"
                .formatted(home, jar);

        assertThat(sporf("policy", "check", old).err()).contains("names no JDK");
        assertThat(withOptions(jvm, "policy", "check", old).err()).contains("give it to --salt");
        assertThat(withOptions(jvm, "policy", "check", old, "--salt", salt)
                        .out()
                        .lines())
                .map(line -> line.substring(0, line.indexOf(" is not in the policy")))
                .containsExactly(
                        "jvm:-Xverify:none",
                        "jvm:-javaagent:" + jar + "=...",
                        jar.toString(),
                        "value:iban",
                        home + "/lib/modules");

        Run created = withOptions(jvm, "policy", "create", "--from", old, "--salt", salt);
        assertThat(created.out()).doesNotContain("SECRET");
        Path upgraded = write("new.json", created.out());
        Run checked = withOptions(jvm, "policy", "check", upgraded, "--salt", salt);
        assertThat(checked.out() + checked.err()).isEqualToIgnoringNewLines("all is approved");
        assertThat(create("--jdk", folder).err()).contains("is not the home of a JDK");
    }

    private static Run withOptions(String options, Object... command) {
        return sporf(Stream.concat(Arrays.stream(command), Arrays.stream(options.split(" ")))
                .toArray());
    }

    @Test
    void aBuildGivesItsArchivesAndWhatIsUnpackedFromThem() throws IOException {
        Path war = archive("shop.war", "WEB-INF/lib/a.jar", "index.jsp");
        archive("boot.jar", "BOOT-INF/lib/b.jar", "JarLauncher.class");
        archive("plain.jar", "Main.class");
        assertThat(digests(create("--build", folder)))
                .hasSize(7)
                .doesNotContain(hex("Main.class"))
                .contains(hex("JarLauncher.class"))
                .contains(hex("WEB-INF/lib/a.jar"), hex("index.jsp"), hex("BOOT-INF/lib/b.jar"))
                .contains(HexFormat.of().formatHex(Bytes.sha256(Files.readAllBytes(war))));
        assertThat(create("--build", write("broken.jar", "text")).err()).contains("broken.jar: not a readable archive");
        assertThat(create("--build", key).err()).contains("holds no jar or WAR");
    }

    @Test
    void aListReadsTheSameHoweverItWasSaved() throws IOException {
        Run clean = create("--sums", write("clean", A + "  a b.jar\n" + B + "  c.jar\n"));
        assertThat(digests(clean)).containsExactly(A, B);
        String typed =
                "\uFEFF# release 2\r\n\r\n " + A.toUpperCase(Locale.ROOT) + " *a b.jar \r\nSHA256 (c.jar) = " + B;
        assertThat(create("--sums", write("typed", typed)).out()).isEqualTo(clean.out());

        assertThat(create("--sums", write("short", A + "  a\n\n" + "ab".repeat(20) + "  b"))
                        .err())
                .contains("short: line 3", "not 40");
        assertThat(create("--sums", write("prose", "the digests")).err()).contains("line 1");
        assertThat(create("--sums", Files.writeString(folder.resolve("wide"), A, UTF_16LE))
                        .err())
                .contains("UTF-16");
        assertThat(create("--sums", write("empty", "\n")).status()).isEqualTo(2);
    }

    @Test
    void aKeylimePolicySaysWhatWasLeftOut() throws IOException {
        String json = """
                {"meta": {"version": 1}, "release": 0, "digests": {"/bin/sh": ["%s", "%s"]}, "excludes": ["/tmp/.*"],
                 "keyrings": {}, "ima": {"log_hash_alg": "sha1"}, "ima-buf": {"dm": ["%s"]}, "verification-keys": ""}
                """.formatted(A, "ab".repeat(20), B);
        Run run = create("--keylime", write("keylime.json", json));
        assertThat(digests(run)).containsExactlyInAnyOrder(A, B);
        assertThat(run.err()).contains("1 SHA-1", "excludes");
        assertThat(create("--keylime", write("other.json", "{}")).err()).contains("lacks the member \"digests\"");
    }

    @Test
    void anImaListIsRequiredOnceItIsASourceAndViolationsFailByDefault() throws IOException {
        LogEntry busy = LogEntry.of(10, new byte[32], "/var/\u001bbusy");
        Path log = Files.write(
                folder.resolve("ima"),
                LogWriter.write(List.of(
                        LogEntry.of(10, HexFormat.of().parseHex(A), "boot_aggregate"),
                        new LogEntry(10, new byte[20], "ima-ng", busy.data(), "sha256", busy.digest(), busy.path()))));
        Run strict = create("--log", log, "--any-ima-policy");
        assertThat(entry(strict).logs()).containsKey(LogKind.IMA);
        assertThat(strict.err()).contains("still not approved");
        Run checked = sporf("policy", "check", write("strict.json", strict.out()), "--log", log);
        assertThat(checked.status()).isEqualTo(1);
        assertThat(checked.out()).startsWith("/var/\\u001bbusy is a violation");

        Path lenient = write(
                "lenient.json",
                create("--log", log, "--any-ima-policy", "--allow-violations").out());
        assertThat(sporf("policy", "check", lenient, "--log", log).status()).isZero();
    }

    @Test
    void aReleaseAddsToThePolicyAndReplaceDropsTheOldOne() throws IOException {
        Path oldPcrs =
                write("old.pcrs", "  sha1:\n    7 : 0x" + "AB".repeat(20) + "\n  sha256:\n    7 : 0x" + A + "\n");
        Path old = write(
                "old.json",
                create("--sums", write("1", A + "  one.jar"), "--pcrs", oldPcrs).out());
        Path sums = write("2", B + "  two.jar");
        Path pcrs = write("new.pcrs", "7: " + B);
        assertThat(sporf("policy", "check", old, "--sums", sums, "--pcrs", pcrs).out())
                .hasLineCount(2)
                .contains("two.jar", "boot state");

        Path both = write(
                "both.json",
                sporf("policy", "create", "--from", old, "--sums", sums, "--pcrs", pcrs)
                        .out());
        assertThat(sporf("policy", "check", both, "--sums", sums, "--pcrs", pcrs, "--pcrs", oldPcrs)
                        .status())
                .isZero();
        assertThat(sporf("policy", "diff", old, both).out().lines())
                .containsExactly("+ web.bootStates {\"7\":\"" + B + "\"}", "+ web.files " + B + " two.jar");

        Path latest = write(
                "latest.json",
                sporf("policy", "create", "--from", both, "--replace", "--sums", sums)
                        .out());
        assertThat(sporf("policy", "diff", both, latest).out().lines())
                .containsExactly("- web.files " + A + " one.jar");
        assertThat(sporf("policy", "diff", latest, latest).out()).isEmpty();
    }

    @Test
    void anotherRoleGetsAnEntryOfItsOwn() throws IOException {
        Path sums = write("sums", A);
        Path web = write("web.json", create("--sums", sums).out());
        Run both = sporf("policy", "create", "--from", web, "--role", "time", "--key", key, "--sums", sums);
        assertThat(PolicyFile.parse(both.bytes()).servers())
                .extracting(entry -> entry.role().label())
                .containsExactly("web", "time");

        Path two = write(
                "two.json", create("--from", web, "--entry", 1, "--sums", sums).out());
        assertThat(create("--from", two, "--sums", sums).err()).contains("choose one with --entry");
    }

    @Test
    void aSignedPolicyIsVerifiedBeforeItIsSignedAgainOrExtended() throws IOException {
        Path signed = signedWithNewKey("old");
        sporf("keygen", folder.resolve("new"));
        Path oldPub = folder.resolve("old.pub");
        Path newPub = folder.resolve("new.pub");
        assertThat(sign(signed, "old").status()).isZero();
        assertFails(sign(signed, "new"), 2, "not signed by a trusted key");
        assertFails(sign(signed, "new", "--release-key", newPub), 2, "not signed by a trusted key");
        assertThat(sign(signed, "new", "--release-key", oldPub).status()).isZero();

        assertFails(create("--from", signed), 2, signed + ": a signed policy needs --release-key");
        Run verified = create("--from", signed, "--release-key", oldPub);
        assertThat(digests(verified)).containsExactly(A);
        assertThat(verified.err()).doesNotContain("not checked");
        assertFails(create("--from", signed, "--release-key", newPub), 2, "not signed by a trusted key");
        assertFails(create("--from", folder.resolve("draft.json"), "--release-key", oldPub), 2, "is not a policy that");
    }

    @Test
    void aSignedPolicyIsReplacedOnlyByAHigherSerial() throws IOException {
        Path signed = signedWithNewKey("release");
        assertFails(sign(signed, "release", "--out", signed), 2, "already has serial 5");
        assertFails(sign(signed, "release", "--serial", 4, "--out", signed), 2, "already has serial 5");
        assertThat(sign(signed, "release", "--serial", 6, "--out", signed).status())
                .isZero();
        assertThat(sign(signed, "release", "--name", "bank", "--out", signed).status())
                .isZero();
    }

    private Path signedWithNewKey(String keyName) throws IOException {
        sporf("keygen", folder.resolve(keyName));
        Path draft = write("draft.json", create("--sums", write("sums", A)).out());
        return write(
                "signed.json",
                sign(draft, keyName, "--name", "shop", "--serial", 5, "--days", 9)
                        .out());
    }

    private Run sign(Path policy, String keyName, Object... options) {
        return sporf(Stream.concat(
                        Stream.of("policy", "sign", policy, "--key", folder.resolve(keyName + ".key")),
                        Arrays.stream(options))
                .toArray());
    }

    @Test
    void whatIsMissingOrMisspelledIsNamed() throws IOException {
        Path sums = write("sums", A);
        assertThat(create().err()).contains("no file would be approved");
        assertThat(sporf("policy", "create", "--sums", sums, "--key", key).err())
                .contains("needs --origin");
        assertThat(create("--sums", sums, "--app-pcr", 16).err()).contains("logs.app.pcr");

        String good = create("--sums", sums).out();
        Run misspelled = sporf("policy", "check", write("typo.json", good.replace("ownClock", "ownclock")));
        assertThat(misspelled.status()).isEqualTo(2);
        assertThat(misspelled.err()).contains("servers[0] has the unknown member \"ownclock\"");

        sporf("keygen", folder.resolve("release"));
        Path releaseKey = folder.resolve("release.key");
        assertThat(sporf("policy", "sign", write("good.json", good), "--key", releaseKey)
                        .err())
                .contains("give --name");
        Path expired = write("expired.json", good.replaceFirst("\\{", "{\"expires\": \"2020-01-01T00:00:00Z\","));
        assertThat(sporf("policy", "check", expired).status()).isEqualTo(1);
        assertThat(sporf("policy", "sign", expired, "--key", releaseKey, "--name", "shop", "--serial", 1)
                        .err())
                .contains("give --days");
    }
}
