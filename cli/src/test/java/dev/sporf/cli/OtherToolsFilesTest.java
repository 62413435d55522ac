package dev.sporf.cli;

import static dev.sporf.cli.QuoteAndLogTest.assertFails;
import static dev.sporf.cli.Run.sporf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.attest.internal.policy.ServerEntry;
import dev.sporf.attest.internal.tpm.Bank;
import dev.sporf.attest.internal.tpm.Quote;
import dev.sporf.attest.testing.Swtpm;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.prover.internal.attester.AttesterSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Quotes, PCRs and lists as tpm2-tools, the kernel and Keylime write them. */
class OtherToolsFilesTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final String VALUE = "ab".repeat(32);

    @TempDir
    static Path folder;

    @AutoClose
    static Swtpm tpm;

    @BeforeAll
    static void quote() throws IOException {
        tpm = new Swtpm(folder);
        tool("tpm2_pcrextend 9:sha256=" + VALUE);
        tool("tpm2_createprimary -C e -G rsa2048:rsapss-sha256:null -c ak -f pem -o ak.pem"
                + " -a fixedtpm|fixedparent|sensitivedataorigin|userwithauth|restricted|sign");
        write(
                "printed",
                tool(
                        "tpm2_quote -c ak --scheme rsapss -l sha256:0,1,2,3,4,5,6,7,8,9,10 -q abcd -m attest -s signature -o serialized"));
        write("whole", tool("tpm2_pcrread"));
        tool("tpm2_pcrread sha256:0,1,2,3,4,5,6,7,8,9,10 -o raw");
        write("sums", VALUE + "  " + Host.IMA_POLICY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"serialized", "printed", "whole", "raw"})
    void aPssQuoteWithItsPcrsInEachForm(String form) throws IOException {
        Run run = check("ak.pem", "signature", "--pcrs", tpm.file(form));
        assertThat(run.out()).as(run.err()).contains("quote: verified", "pcrs: verified");
    }

    @Test
    void otherPcrsAreRejected() throws IOException {
        byte[] serialized = Files.readAllBytes(tpm.file("serialized"));
        serialized[150] ^= 1;
        assertFails(
                check("ak.pem", "signature", "--pcrs", Files.write(tpm.file("changed"), serialized)), 1, "do not give");
        assertFails(check("ak.pem", "signature", "--pcrs", write("few", "9: " + VALUE)), 1, "has only [9]");
    }

    @Test
    void pssMayHaveTheLongestSaltAndIsInNoProof() throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        KeyPair key = generator.generateKeyPair();
        Signature signer = Signature.getInstance("RSASSA-PSS");
        signer.setParameter(new PSSParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, 222, 1));
        signer.initSign(key.getPrivate());
        byte[] attest = Files.readAllBytes(tpm.file("attest"));
        signer.update(attest);
        byte[] signature =
                new ByteWriter().u16(0x16).u16(0xB).vec16(signer.sign()).toBytes();
        Files.write(tpm.file("salted"), signature);
        Files.write(tpm.file("other.der"), key.getPublic().getEncoded());
        assertThat(check("other.der", "salted").status()).isZero();
        assertFails(check("ak.pem", "salted"), 1, "does not verify");
        assertThatThrownBy(() -> Quote.parse(attest, signature)).hasMessageContaining("RSAPSS");
    }

    @Test
    void aPolicyPinsTheBootPcrsOfEachList() throws IOException {
        for (String form : List.of("serialized", "printed")) {
            assertThat(entry(create("--ima", "--pcrs", tpm.file(form)))
                            .bootStates()
                            .get(0)
                            .pcrs()
                            .keySet())
                    .containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
        }
        assertThat(entry(create("--app-pcr=15", "--pcrs", tpm.file("whole")))
                        .bootStates()
                        .get(0)
                        .pcrs()
                        .keySet())
                .isEqualTo(AttesterSettings.DEFAULT_BOOT_PCRS);
        Path policy =
                write("policy", create("--ima", "--pcrs", tpm.file("printed")).out());
        assertThat(sporf("policy", "check", policy, "--pcrs", tpm.file("whole")).status())
                .isZero();
        assertFails(create("--pcrs", tpm.file("raw")), 2, "raw values");
        assertFails(create("--ima", "--pcrs", write("ten", "10: " + VALUE)), 2, "no boot state");
    }

    @Test
    void anEntryWithImaRequiresTheListedImaPolicy() throws IOException {
        Run first = create("--ima");
        assertThat(imaPolicies(first)).containsExactly(VALUE);
        assertThat(first.err()).doesNotContain("IMA policy");
        Path policy = write("policy", first.out());
        Path log = write("ima", line(Bank.SHA1, Bank.SHA256, "boot_aggregate"));
        assertThat(sporf("policy", "check", policy, "--log", log).out()).contains("no approved IMA policy");

        String next = "cd".repeat(32);
        Object[] update = {
            "policy", "create", "--from", policy, "--sums", write("list", next + "  ./etc/ima/ima-policy")
        };
        assertThat(imaPolicies(sporf(update))).containsExactly(VALUE, next);
        assertThat(imaPolicies(run(new Object[] {"--replace"}, update))).containsExactly(next);
    }

    @Test
    void anEntryRequiresNoImaPolicyOnlyIfAskedTo() throws IOException {
        Path list = write("list", VALUE + "  /usr/share/doc/etc/ima/ima-policy");
        Path log = write("ima", line(Bank.SHA1, Bank.SHA256, "boot_aggregate"));
        Object[] command = {
            "policy", "create", "--origin=https://a.example", "--key", tpm.file("ak.pem"), "--sums", list
        };
        for (String option : List.of("--ima", "--sha1-padded", "--log=" + log)) {
            assertFails(run(new Object[] {option}, command), 2, "--sums with a line for /etc/ima/ima-policy");
        }
        Run lenient = run(new Object[] {"--any-ima-policy"}, command);
        assertThat(imaPolicies(lenient)).isEmpty();

        Path policy = write("policy", lenient.out());
        assertThat(imaPolicies(create("--from", policy))).isEmpty();
        assertThat(imaPolicies(create("--from", policy, "--ima"))).containsExactly(VALUE);
    }

    private static List<String> imaPolicies(Run created) throws IOException {
        return entry(created).logs().get(LogKind.IMA).policies().stream()
                .map(Object::toString)
                .toList();
    }

    @ParameterizedTest
    @EnumSource(names = {"SHA1", "SHA256", "SHA384"})
    void anAggregateThatThePinnedPcrsDoNotGive(Bank bank) throws IOException {
        Path log = write("ima", line(Bank.SHA1, bank, "boot_aggregate"));
        Path policy = write(
                "policy",
                create("--log", log, "--any-ima-policy", "--pcrs", tpm.file("whole"))
                        .out());
        assertThat(sporf("policy", "check", policy, "--log", log, "--pcrs", tpm.file("whole"))
                        .out())
                .contains("all is approved");
        Path without = write("policy", create("--ima").out());
        assertThat(sporf("policy", "check", without, "--log", log).out()).contains("boot_aggregate", bank.label());
    }

    @ParameterizedTest
    @EnumSource(names = {"SHA256", "SHA384", "SHA512"})
    void aBanksOwnListReplaysLikeTheUsualOne(Bank bank) throws IOException {
        String violation = "(?<=^10 )\\w+";
        String usual = line(Bank.SHA1, Bank.SHA256, "/a")
                + line(Bank.SHA1, Bank.SHA256, "/b").replaceFirst(violation, "00".repeat(20));
        String own = line(bank, Bank.SHA256, "/a")
                + line(bank, Bank.SHA256, "/b").replaceFirst(violation, "00".repeat(bank.length()));
        assertThat(replay(write("own", own)).out())
                .startsWith("10 ")
                .isEqualTo(replay(write("usual", usual)).out());
        assertFails(replay(write("own", own.replace("/a", "/c"))), 1, "does not match");

        LogEntry entry = LogEntry.of(10, new byte[32], "/a");
        byte[] binary = new ByteWriter()
                .bytes(Arrays.copyOf(entry.toBytes(), 4))
                .bytes(bank.newDigest().digest(entry.data()))
                .bytes(Arrays.copyOfRange(entry.toBytes(), 24, entry.length()))
                .toBytes();
        assertThat(replay(Files.write(tpm.file("own"), binary)).out())
                .isEqualTo(
                        replay(Files.write(tpm.file("usual"), entry.toBytes())).out());
        binary[9] ^= 1;
        assertFails(replay(Files.write(tpm.file("own"), binary)), 1, "does not match");
    }

    @Test
    void aDigestMayBeginWithItsAlgorithm() throws IOException {
        String other = "cd".repeat(32);
        Path keylime = write(
                "keylime", "{\"digests\": {\"/a\": [\"sha256:%s\", \"sha1:%s\"]}}".formatted(other, "ef".repeat(20)));
        assertThat(entry(create("--keylime", keylime)).files()).hasSize(2).containsValue("/a");
        assertThat(entry(create("--sums", write("list", "sha256:" + other + "  /a")))
                        .files())
                .hasSize(2)
                .containsValue("/a");
        assertFails(create("--sums", write("list", "sm3:" + other + "  /a")), 2, "line 1");
    }

    private static String line(Bank list, Bank file, String path) {
        byte[] digest = new byte[file.length()];
        byte[] data = LogEntry.data(file.label(), digest, path.getBytes(UTF_8));
        return "10 %s ima-ng %s:%s %s\n"
                .formatted(HEX.formatHex(list.newDigest().digest(data)), file.label(), HEX.formatHex(digest), path);
    }

    private static Run replay(Path log) {
        return sporf("log", "replay", log);
    }

    private static Run check(String key, String signature, Object... more) {
        return run(
                more,
                "quote",
                "check",
                "--nonce=abcd",
                "--ak",
                tpm.file(key),
                "--attest",
                tpm.file("attest"),
                "--signature",
                tpm.file(signature));
    }

    private static Run create(Object... more) {
        return run(
                more,
                "policy",
                "create",
                "--origin=https://shop.example",
                "--key",
                tpm.file("ak.pem"),
                "--sums",
                tpm.file("sums"));
    }

    private static Run run(Object[] last, Object... first) {
        return sporf(Stream.concat(Arrays.stream(first), Arrays.stream(last)).toArray());
    }

    private static ServerEntry entry(Run run) {
        assertThat(run.status()).as(run.err()).isZero();
        return PolicyFile.parse(run.bytes()).servers().get(0);
    }

    private static Path write(String name, String text) throws IOException {
        return Files.writeString(tpm.file(name), text);
    }

    private static String tool(String command) throws IOException {
        return tpm.tool((Object[]) command.split(" "));
    }
}
