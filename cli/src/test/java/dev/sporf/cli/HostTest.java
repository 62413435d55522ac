package dev.sporf.cli;

import static dev.sporf.cli.Host.IMA_POLICY;
import static dev.sporf.cli.QuoteAndLogTest.assertFails;
import static dev.sporf.cli.Run.sporf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.policy.Digest;
import dev.sporf.attest.internal.policy.Finding;
import dev.sporf.attest.internal.policy.GceProjects;
import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Role;
import dev.sporf.attest.testing.Swtpm;
import dev.sporf.attest.testing.TestCloud;
import dev.sporf.prover.internal.attester.Attester;
import dev.sporf.prover.internal.attester.MatchingPolicy;
import dev.sporf.prover.internal.attester.PolicySelfCheck;
import dev.sporf.prover.internal.software.NamedDigest;
import dev.sporf.release.StoredPolicies;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands for a server, on a folder and a swtpm. {@link KernelTest} runs them on a real kernel. */
class HostTest {
    private static final Path CHECKOUT = Path.of(System.getProperty("sporf.root"));

    @TempDir
    static Path maker;

    @AutoClose
    static Swtpm tpm;

    @TempDir
    Path folder;

    private TestHost host;

    @BeforeAll
    static void manufacture() throws IOException {
        tpm = new Swtpm(Swtpm.manufacture(maker.resolve("tpm"), maker));
    }

    @BeforeEach
    void install() throws IOException {
        host = new TestHost(folder.resolve("it's a root"), tpm);
    }

    @Test
    void takesABareServerToOneThatItsPolicyApprovesEvenAfterAKexec() throws IOException {
        succeeds(host.setup("--reboot"));
        assertThat(host.text(TestHost.KERNEL_POLICY)).isEqualTo(IMA_POLICY + ".new");
        assertThat(host.file(IMA_POLICY)).hasSameTextualContentAs(CHECKOUT.resolve("deploy/linux-tpm/ima-policy"));
        host.boot();

        Path build = Files.createDirectory(folder.resolve("build"));
        Files.writeString(build.resolve("app"), "the application");
        Path draft = folder.resolve("draft.json");
        Path policy = folder.resolve("policy.json");
        Path ssh = ssh();
        succeeds(sporf("keygen", folder.resolve("fleet"), folder.resolve("release")));
        succeeds(host.sporf(
                "host",
                "add",
                "root@web1",
                "--ssh",
                ssh,
                "--roots",
                Swtpm.root(maker),
                "--intermediates",
                Swtpm.intermediate(maker),
                "--fleet-key",
                folder.resolve("fleet.key"),
                "--origin",
                "https://shop.example",
                "--own-clock",
                "--dir",
                build,
                "--list",
                folder.resolve("web1.json"),
                "--out",
                draft));
        assertFails(
                sporf("host", "start", "root@web1", draft, "--ssh", ssh, "--root", host.file("/")), 2, "not a signed");
        succeeds(sporf(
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
                90,
                "--out",
                policy));
        succeeds(sporf("host", "start", "root@web1", policy, "--ssh", ssh, "--root", host.file("/")));
        assertThat(host.text("/calls").lines())
                .containsExactly(
                        "systemd-sysusers", "update-grub", "systemctl reboot", "systemctl enable --now -- sporf-app");
        assertThat(findings(build)).isEmpty();

        host.measure("kexec-cmdline", Host.KERNEL_ARGUMENTS.getBytes(UTF_8));
        host.startKernel();
        assertThat(findings(build)).isEmpty();

        host.write(IMA_POLICY, "measure func=BPRM_CHECK\n", 0644);
        host.boot();
        assertThat(findings(build).toString()).contains(IMA_POLICY + " is not in the policy", "no approved IMA policy");
    }

    @Test
    void addsACloudMachineWithNoEnrolment() throws IOException {
        succeeds(host.setup());
        host.boot();
        TestCloud.Gce cloud = CloudTpm.asGce(tpm);
        Path chain =
                CloudTpm.pem(host.write("/etc/sporf/chain.pem", "", 0644), List.of(cloud.intermediate, cloud.root));
        Path draft = folder.resolve("draft.json");
        Run added = succeeds(host.sporf(
                "host",
                "add",
                "root@web1",
                "--ssh",
                ssh(),
                "--set=attestation-key=gce",
                "--set=cloud-chain=" + chain,
                "--cloud-root",
                chain,
                "--origin=https://shop.example",
                "--list",
                folder.resolve("web1.json"),
                "--out",
                draft));
        assertThat(added.err()).contains("web1-certificate.json", "project shop-prod");
        assertThat(StoredPolicies.read(draft).servers().get(0).vouchers())
                .containsExactly(new GceProjects(List.of(cloud.chain().root()), List.of("shop-prod")));
        assertFails(host.sporf("host", "add", "root@web1", "--ssh", ssh()), 2, "give --fleet-key");
    }

    @ParameterizedTest
    @CsvSource({"refuses, evmctl", "closed, cannot try", "number, no rule measures what the user sporf (999) reads"})
    void installsNoImaPolicyThatTheKernelHasNotTaken(String obstacle, String message) throws IOException {
        switch (obstacle) {
            case "refuses" -> {
                Files.delete(host.file(TestHost.KERNEL_POLICY));
                Files.createDirectory(host.file(TestHost.KERNEL_POLICY));
            }
            case "closed" -> Files.delete(host.file(TestHost.KERNEL_POLICY));
            default -> host.write("/etc/passwd", host.text("/etc/passwd").replace("861", "999"), 0644);
        }
        Run run = host.setup("--reboot");
        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).contains(message);
        assertThat(host.file(IMA_POLICY)).doesNotExist();
        assertThat(host.text("/calls")).doesNotContain("grub", "reboot");
    }

    @Test
    void listsWhatImaMayMeasureAndNoSecret() throws IOException {
        ready();
        host.write("/run/resolve/resolv.conf", "nameserver 127.0.0.53", 0644);
        Files.createSymbolicLink(host.file("/etc/resolv.conf"), Path.of("../run/resolve/resolv.conf"));
        Files.createSymbolicLink(host.file("/etc/mtab"), Path.of("../proc/cmdline"));
        Files.createSymbolicLink(host.file("/etc/dangling"), Path.of("nowhere"));
        Files.createSymbolicLink(host.file("/usr/tmp"), Path.of("../var/tmp"));
        host.write("/etc/hosts", "10.0.0.7 web1", 0644);
        host.write("/usr/bin/sudo", "sudo", 04511);
        host.write("/boot/initrd.img", "initramfs", 0600);
        host.write("/var/lib/kdump/initrd.img", "crash initramfs", 0600);
        host.write("/etc/systemd/system/sporf-app.service", "ExecStart=java -Ddb.password=hunter2", 0644);
        host.write("/etc/default/shop", "JAVA_TOOL_OPTIONS=-Ddb.password=hunter2", 0644);
        host.write("/etc/shadow", "secret", 0600);
        Files.setAttribute(host.write("/etc/private/key", "key", 0644).getParent(), "unix:mode", 0700);
        host.write("/usr/share/doc/ima-sample", "# Lax.\nmeasure func=BPRM_CHECK\n", 0644);
        host.write("/var/tmp/intruder", "intruder", 0755);
        host.measure("/var/tmp/intruder");
        Files.write(host.write(FirmwareLog.PATH, "", 0644), FirmwareLogTest.log("key", "/vmlinuz", "quiet"));

        Run run = succeeds(host.sporf("host", "list"));
        assertThat(HostList.parse(run.bytes()).files().values())
                .contains(
                        "/etc/resolv.conf",
                        "/etc/hosts",
                        "/usr/bin/sudo",
                        "/boot/initrd.img",
                        "/var/lib/kdump/initrd.img",
                        "/init",
                        IMA_POLICY)
                .noneMatch(name -> name.matches(".*(shadow|service|shop|key|mtab|ima-sample|intruder)"));
        assertThat(run.err()).contains("measured, and not listed: /var/tmp/intruder");
        assertThat(HostList.parse(run.bytes()).boot().events()).anyMatch(event -> event.endsWith("kernel: /vmlinuz"));
    }

    @ParameterizedTest
    @CsvSource({
        "unmeasured, IMA policy: nothing measures it",
        "edited, IMA policy: this boot did not load",
        "lost list, IMA: the IMA list",
        "app PCR, application log:",
        "release 1, boot PCRs: PCR 13 holds",
        "unreadable, permissions: sporf cannot read",
        "no TPM, TPM:"
    })
    void theDoctorNamesAFaultAndItsFix(String fault, String line) throws IOException {
        ready();
        assertThat(succeeds(host.sporf("doctor")).out())
                .contains("ok       EK certificate", "warning  Secure Boot", "the host is ready");
        switch (fault) {
            case "unmeasured" -> host.write("/proc/cmdline", "ima_hash=sha256", 0644);
            case "edited" -> host.write(IMA_POLICY, host.text(IMA_POLICY) + "#", 0644);
            case "lost list" -> {
                host.write(TestHost.LIST, "", 0640);
                host.startKernel();
            }
            case "app PCR" -> host.extend(15, Bytes.sha256());
            case "release 1" -> host.write("/run/sporf/app-pcr13.log", "", 0660);
            case "unreadable" -> Files.setAttribute(host.file(TestHost.LIST), "unix:mode", 0600);
            default -> tpm.close();
        }
        Run run = host.sporf("doctor");
        assertThat(run.status()).isEqualTo(1);
        assertThat(run.out()).containsOnlyOnce("FAILED").containsPattern("FAILED   " + line + ".*\\R +fix: \\w");
        assertThat(host.sporf("host", "list").bytes()).isEmpty();
    }

    @Test
    void saysWhatAPolicyOfRelease1MustApprove() throws IOException {
        ready();
        Path list = Files.write(
                folder.resolve("web1.json"),
                succeeds(host.sporf("host", "list")).bytes());
        Path old = Files.writeString(folder.resolve("old.json"), """
                {"sporf": "policy", "version": 1, "servers": [{"role": "web", "origins": ["https://shop.example"],
                "attester": "tpm", "enrolmentKeys": ["MCowBQYDK2VwAyEA11qYAYKxCrfVS/7TyWQHOg7hcvPapiMlrwIaaPcHURo="],
                "bootStates": [{"0": "%1$s", "1": "%1$s", "2": "%1$s", "3": "%1$s", "4": "%1$s", "5": "%1$s",
                "6": "%1$s", "7": "%1$s", "8": "%1$s", "9": "%1$s"}],
                "logs": {"ima": {}, "app": {}}, "files": {"%1$s": "app.jar"}}]}""".formatted("0".repeat(64)));
        assertThat(StoredPolicies.read(old)
                        .servers()
                        .get(0)
                        .logs()
                        .get(LogKind.APP)
                        .pcr())
                .isEqualTo(13);
        assertThat(succeeds(sporf("policy", "check", old)).err())
                .contains("does not pin PCRs [12]", "app-pcr=13", "requires no IMA policy");
        assertThat(sporf("policy", "check", old, "--host", list).out())
                .contains("app log is in PCR 15", "lacks the host's IMA policy", "boot state");

        Path draft = folder.resolve("draft.json");
        assertFails(sporf("policy", "create", "--from", old, "--host", list), 2, "--replace");
        succeeds(sporf("policy", "create", "--from", old, "--host", list, "--replace", "--out", draft));
        assertThat(succeeds(sporf("policy", "check", draft, "--host", list)).err())
                .doesNotContain("entry 0");

        // Only the old entry approves this jar, and no client will judge the upgraded server by that one.
        List<NamedDigest> jar = List.of(new NamedDigest("app.jar", Digest.ZEROS));
        PolicyFile both = MatchingPolicy.merge(List.of(StoredPolicies.read(old), StoredPolicies.read(draft)));
        try (Attester attester = Attester.open(host.settings())) {
            assertThat(PolicySelfCheck.unlisted(StoredPolicies.read(old), Role.WEB, attester, jar)
                            .toString())
                    .contains("sporf host list", "boot-pcrs=0,1,2,3,4,5,6,7,8,9 and app-pcr=13");
            assertThat(PolicySelfCheck.unlisted(both, Role.WEB, attester, List.of()))
                    .isEmpty();
            assertThat(PolicySelfCheck.unlisted(both, Role.WEB, attester, jar))
                    .containsExactly(Finding.unlisted("app.jar", Digest.ZEROS));
        }
    }

    @Test
    void aPolicyFromAKernelsListRequiresTheImaPolicyThatItShows() throws IOException, Rejected {
        ready();
        succeeds(sporf("keygen", folder.resolve("fleet")));
        Path draft = folder.resolve("draft.json");
        Path list = host.file(TestHost.LIST);
        succeeds(sporf(
                "policy",
                "create",
                "--origin",
                "https://shop.example",
                "--own-clock",
                "--enrolment-key",
                folder.resolve("fleet.pub"),
                "--log",
                list,
                "--out",
                draft));
        succeeds(sporf("policy", "check", draft, "--log", list));

        byte[] aggregate = ParsedFiles.readLog(list).get(0).toBytes();
        Path without = Files.write(folder.resolve("without"), aggregate);
        assertThat(sporf("policy", "check", draft, "--log", without).out()).contains("no approved IMA policy");
    }

    private void ready() throws IOException {
        succeeds(host.setup());
        host.boot();
    }

    /** Stands for ssh: it runs the command here, with the host's programs first. */
    private Path ssh() throws IOException {
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        host.program(
                "sporf",
                "exec '%s' -XX:TieredStopAtLevel=1 -cp '%s' %s \"$@\""
                        .formatted(java, System.getProperty("java.class.path"), Sporf.class.getName()));
        host.program("install", "cat >\"$8\"");
        Path script = Files.writeString(
                folder.resolve("ssh"), "#!/bin/sh\nPATH=\"" + host.file("/usr/bin") + ":$PATH\" exec sh -c \"$2\"\n");
        return Files.setAttribute(script, "unix:mode", 0755);
    }

    /** Starts the host's attester, and holds it to the policy that was installed there. */
    private List<Finding> findings(Path build) throws IOException {
        PolicyFile policy = StoredPolicies.read(host.file("/etc/sporf/policy.json"));
        try (Attester attester = Attester.open(host.settings())) {
            attester.measure(List.of(build));
            return PolicySelfCheck.against(policy, Role.WEB, attester, Instant.now());
        }
    }

    static Run succeeds(Run run) {
        assertThat(run.status()).as(run.out() + run.err()).isZero();
        return run;
    }
}
