package dev.sporf.prover.internal.software;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JvmOptionTest {
    private static final Values NO_SALT = new Values(null, "give it here");
    private static final String SALT = "0123456789abcdef".repeat(4);

    @TempDir
    Path folder;

    @Test
    void tuningIsNotMeasured() {
        String tuning = """
                -Xmx2g -Xms512M -Xss1m -XX:+UseZGC -XX:-UsePerfData -XX:MaxRAMPercentage=75.0 -XX:MaxMetaspaceSize=256m
                -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=/var/dumps -XX:+ExitOnOutOfMemoryError -Xshare:off
                -XX:+DisableAttachMechanism -XX:-EnableJVMCI -XX:NativeMemoryTracking=summary -XX:StartFlightRecording
                -XX:StartFlightRecording:filename=a.jfr -Xlog:gc*:file=gc.log -verbose:gc -ea -server --enable-preview
                --add-opens=java.base/java.lang=ALL-UNNAMED -Dfile.encoding=UTF-8 -Duser.timezone=UTC -Ddb.password=x
                -Djava.awt.headless=true -Djava.io.tmpdir=/var/tmp -Djava.net.preferIPv4Stack=true
                -Djava.security.egd=file:/dev/./urandom -Djavax.net.ssl.keyStorePassword=x -Djdk.module.main=shop
                -Djava.util.concurrent.ForkJoinPool.common.parallelism=4 -Djdk.tls.ephemeralDHKeySize=2048
                -Dloader.debug=true -Dlog4j2.formatMsgNoLookups=true -Dotel.service.name=shop""";
        assertThat(JvmOption.among(List.of(tuning.split("\\s+")))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-Xbootclasspath/a:/opt/a.jar",
                "--patch-module=java.base=/opt/patch",
                "--upgrade-module-path=/opt/modules",
                "-XX:SharedArchiveFile=/opt/app.jsa",
                "-XX:AOTCache=/opt/app.aot",
                "-XX:+EnableJVMCI",
                "-XX:-BytecodeVerificationRemote",
                "-Xverify:none",
                "-agentlib:profiler",
                "-Djava.system.class.loader=a.Loader",
                "-Djava.security.properties==/opt/security",
                "-Djava.library.path=/opt/lib",
                "-Dcom.sun.management.jmxremote",
                "-Dloader.path=/opt/plugins,/opt/a.jar",
                "-Dloader.main=a.Main",
                "-Djna.library.path=/opt/lib",
                "-Dlog4j2.configurationFile=/opt/log4j2.xml",
                "-Dotel.javaagent.configuration-file=/opt/otel.properties",
                "LOADER_PATH=/opt/plugins",
                "LD_PRELOAD=/opt/a.so"
            })
    void anOptionOfNamesAloneIsShownAndNeedsNoSalt(String option) throws IOException {
        assertThat(measure(option, NO_SALT).name()).isEqualTo("jvm:" + option);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -agentlib:jdwp=transport=dt_socket,address=SECRET   | -agentlib:jdwp
            -Xrunjdwp:address=SECRET                            | -Xrunjdwp
            -XX:OnError=report --token SECRET                   | -XX:OnError
            -XX:OnOutOfMemoryError+=SECRET                      | -XX:OnOutOfMemoryError
            -XX:JVMCILibPath=SECRET                             | -XX:JVMCILibPath
            -Dcom.sun.management.jmxremote.port=SECRET          | -Dcom.sun.management.jmxremote.port
            -Djava.security.properties=https://me:SECRET@host/a | -Djava.security.properties
            -Djava.security.egd=file:/opt/SECRET                | -Djava.security.egd
            -Djavax.xml.parsers.SAXParserFactory=SECRET         | -Djavax.xml.parsers.SAXParserFactory
            -Dlogback.configurationFile=https://me:SECRET@host  | -Dlogback.configurationFile
            --not-invented-yet=SECRET                           | --not-invented-yet
            """)
    void anyOtherShowsOnlyItsNameAndCannotBeGuessedWithoutTheSalt(String option, String name) throws IOException {
        NamedDigest measured = measure(option, salted(SALT));
        assertThat(measured.name()).isEqualTo("jvm:" + name);
        assertThat(measure(option, salted(SALT))).isEqualTo(measured);
        assertThat(measure(option, salted(SALT + "0"))).isNotEqualTo(measured);
        assertThat(measure(option.replace("SECRET", "OTHER"), salted(SALT))).isNotEqualTo(measured);
        assertThatIOException()
                .isThrownBy(() -> measure(option, NO_SALT))
                .withMessageContainingAll(name, "openssl rand", "give it here")
                .withMessageNotContaining("SECRET");
    }

    @Test
    void anOptionIsTheSameInEitherSpelling() throws IOException {
        assertThat(measure("--patch-module java.base=/a", NO_SALT))
                .isEqualTo(measure("--patch-module=java.base=/a", NO_SALT));
    }

    @Test
    void aLaunchersPathCountsInEachSpellingAndWithItsFiles() {
        List<String> found = JvmOption.variables(
                Map.of("loader.path", "/a,/b", "loader_main", "a.Main", "LD_PRELOAD", "", "PASSWORD", "x"));
        assertThat(found).containsExactly("LOADER_PATH=/a,/b", "LOADER_MAIN=a.Main");
        assertThat(JvmOption.among(found).get(0).files()).containsExactly(Path.of("/a"), Path.of("/b"));
    }

    @Test
    void anAgentIsKnownByItsContentAndArguments() throws IOException {
        Path jar = Files.writeString(folder.resolve("otel.jar"), "agent");
        Path copy = Files.copy(jar, folder.resolve("copy.jar"));
        NamedDigest bare = measure("-javaagent:" + jar, NO_SALT);
        NamedDigest keyed = measure("-javaagent:" + jar + "=key=SECRET", salted(SALT));

        assertThat(measure("-javaagent:" + copy, NO_SALT).digest()).isEqualTo(bare.digest());
        assertThat(keyed.name()).isEqualTo("jvm:-javaagent:" + jar + "=...");
        assertThat(List.of(bare.digest(), keyed.digest(), NamedDigest.sha256(jar)))
                .doesNotHaveDuplicates();
        Files.writeString(jar, "another");
        assertThat(measure("-javaagent:" + jar, NO_SALT)).isNotEqualTo(bare);
        assertThat(measure("-javaagent:" + jar + "=key=SECRET", salted(SALT))).isNotEqualTo(keyed);
    }

    /** Signed policies hold these digests. The expected ones are from Python's hashlib and hmac. */
    @Test
    void digestsFollowTheFormatHoweverTheSaltWasSaved() throws IOException {
        assertThat(measure("-Xverify:none", NO_SALT).digest())
                .hasToString("8eb02bc7ccc54bf55a36f1308d14771952d3a0e571dab834a4419fbd106e67d1");
        for (String saved : List.of(SALT, "\uFEFF" + SALT + "\r\n")) {
            NamedDigest value =
                    salted(saved).ofApplication(Map.of("iban", "DE02")).get(0);
            assertThat(value.name()).isEqualTo("value:iban");
            assertThat(value.digest()).hasToString("80e44feec2260e89a80f86ccec1841bf09340387d4fa68dbb7421e6d3a222083");
        }
        assertThatIOException()
                .isThrownBy(() -> salted("hunter2\n").ofApplication(Map.of("iban", "DE02")))
                .withMessageContaining("at least 32");
    }

    private Values salted(String salt) throws IOException {
        return new Values(Files.writeString(folder.resolve("salt"), salt), "");
    }

    private static NamedDigest measure(String option, Values values) throws IOException {
        return JvmOption.among(List.of(option)).get(0).measure(values);
    }
}
