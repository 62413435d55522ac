package dev.sporf.it.extension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.PageLoadStrategy;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.firefox.FirefoxDriver;
import org.openqa.selenium.firefox.FirefoxOptions;
import org.openqa.selenium.firefox.GeckoDriverService;
import org.openqa.selenium.net.PortProber;

/** Headless Firefox, which reaches nothing but loopback. Not thread-safe. */
final class Firefox implements AutoCloseable {
    static final Path ROOT = Path.of(System.getProperty("sporf.root"));
    static final String EXTENSION_ID = "{6f1c7a0e-52b4-4d0b-9c53-8e5a3d7b21f4}";
    /** Firefox would choose the host of the extension's pages at random. */
    static final String EXTENSION_HOST = "0b1d5c52-7c1e-4f6a-8d2b-3a9e4f7c6d10";

    final FirefoxDriver driver;
    final Path downloads;

    /** Skips the test if Firefox or geckodriver is missing. */
    Firefox(Path folder) throws IOException {
        downloads = Files.createDirectories(folder.resolve("downloads"));
        FirefoxOptions options = new FirefoxOptions()
                .setBinary(require("firefox-esr"))
                .addArguments("-headless", "--width=1100", "--height=1000")
                .addPreference("network.dns.forceResolve", "127.0.0.1")
                .addPreference("network.proxy.type", 0)
                .addPreference("dom.ipc.processPrelaunch.enabled", false)
                .addPreference("dom.ipc.processReuse.unusedGraceMs", 60_000)
                .addPreference("browser.download.folderList", 2)
                .addPreference("browser.download.dir", downloads.toString())
                .addPreference("browser.download.alwaysOpenPanel", false)
                .addPreference(
                        "extensions.webextensions.uuids", "{\"%s\":\"%s\"}".formatted(EXTENSION_ID, EXTENSION_HOST));
        // A page that is blocked never finishes loading, so each test waits for what it expects.
        options.setPageLoadStrategy(PageLoadStrategy.NONE);
        int port = PortProber.findFreePort();
        // Without system access, the extension's own pages and the toolbar are closed to WebDriver.
        List<String> arguments = List.of("--port=" + port, "--websocket-port=0", "--allow-system-access");
        File program = require("geckodriver").toFile();
        driver = new FirefoxDriver(
                new GeckoDriverService(program, port, Duration.ofMinutes(1), arguments, Map.of()), options);
    }

    private static Path require(String program) {
        return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> abort(program + " is not installed"));
    }

    /** Exceptions are tried again, since a page may be replaced while it is read. */
    static ConditionFactory eventually() {
        return Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofSeconds(Long.getLong("patience", 40)))
                .ignoreExceptions();
    }

    /** Returns once another document has taken the tab and has loaded. It need not be the one asked for. */
    void open(String url) {
        leaveBy(() -> driver.get(url), url.equals("about:blank"));
    }

    void leaveBy(Runnable action) {
        leaveBy(action, false);
    }

    /** A tab that moves to another process holds a blank document on the way, and a script that this cuts off gives null. */
    private void leaveBy(Runnable action, boolean toBlank) {
        Object before = eventually().until(() -> run("return performance.timeOrigin"), Objects::nonNull);
        action.run();
        eventually().until(() -> Boolean.TRUE.equals(run("""
                const [before, toBlank] = arguments;
                return performance.timeOrigin !== before && document.readyState === 'complete'
                  && (document.URL === 'about:blank') === toBlank;
                """, before, toBlank)));
    }

    Object run(String script, Object... arguments) {
        return driver.executeScript(script, arguments);
    }

    WebElement find(String selector) {
        return eventually().until(() -> driver.findElement(By.cssSelector(selector)), WebElement::isDisplayed);
    }

    /** Waits until the visible text of an element holds all these words. */
    void shows(String selector, String... words) {
        eventually()
                .untilAsserted(() -> assertThat(
                                driver.findElement(By.cssSelector(selector)).getText())
                        .contains(words));
    }

    /** Leaves a picture in target/screenshots. */
    void photograph(String name, String selector) throws IOException {
        Path folder = Files.createDirectories(ROOT.resolve("integration-tests/extension/target/screenshots"));
        Files.write(folder.resolve(name + ".png"), find(selector).getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }
}
