package dev.sporf.it.extension;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.chat.demo.Main;
import dev.sporf.it.extension.Extension.Mode;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The sample chat, whose page also verifies for itself. */
class ChatTest extends InFirefox {
    @Test
    void theChatWorksUnderBlockUntilItsServerLoadsAnUnapprovedFile(@TempDir Path state) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process demo = new ProcessBuilder(
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "--port=0",
                        "--state=" + state)
                .redirectError(Redirect.appendTo(state.resolve("errors.txt").toFile()))
                .start();
        try {
            String ready = demo.inputReader(UTF_8).readLine();
            assertThat(ready).startsWith("ready: ");
            String origin = ready.substring("ready: ".length(), ready.length() - 1);
            extension.add(origin, state.resolve("policy.json"), Mode.BLOCK);

            firefox.open(origin);
            firefox.shows("#messages", "Welcome!");
            firefox.find("#text").sendKeys("checked twice", Keys.ENTER);
            firefox.shows("#messages", "checked twice");
            firefox.shows("#status", "Server attested");
            extension.shows("attested");

            firefox.run("fetch('/api/rooms?tamper')");
            fails(Mode.BLOCK, "/api/rooms?tamper", "bad signature");

            extension.add(origin, state.resolve("policy.json"), Mode.WARN);
            firefox.open(origin);
            firefox.find("#load").click();
            fails(Mode.WARN, "unapproved software", "unapproved-plugin.jar");
            extension.inPopup(() -> firefox.photograph("failed", "body"));
            firefox.open("about:blank");
        } finally {
            demo.destroyForcibly().waitFor();
        }
    }
}
