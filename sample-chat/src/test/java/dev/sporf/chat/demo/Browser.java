package dev.sporf.chat.demo;

import dev.sporf.attest.testing.Programs;
import dev.sporf.chat.Eventually;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Headless Chromium, with the chat's page in it. */
final class Browser implements AutoCloseable {
    final ChromeDriver driver;

    Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Programs.require("chromium").toFile())
                .addArguments("--headless=new", "--window-size=1360,960", "--disable-dev-shm-usage")
                .addArguments("--disable-background-networking", "--disable-component-update", "--no-proxy-server")
                .addArguments("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        var service = new ChromeDriverService.Builder()
                .usingDriverExecutable(Programs.require("chromedriver").toFile())
                .build();
        driver = new ChromeDriver(service, options);
        driver.executeCdpCommand("Page.addScriptToEvaluateOnNewDocument", Map.of("source", """
                {
                  const plain = fetch;
                  window.fetch = async (input, init) => {
                    if (String(input).endsWith('/proofs')) await window.proofHold?.promise;
                    const send = () => plain(input, init);
                    return window.network && input instanceof Request ? window.network(input, send) : send();
                  };
                }
                """));
    }

    /** Keeps this page's requests for proofs from leaving, until {@link #releaseProofs}. */
    void holdProofs() {
        driver.executeScript("window.proofHold = Promise.withResolvers()");
    }

    void releaseProofs() {
        driver.executeScript("window.proofHold.resolve()");
    }

    /** Has this page's verified requests answered by a script, which may use {@code request} and {@code send()}. */
    void network(String script) {
        driver.executeScript("window.network = async (request, send) => {" + script + "}");
    }

    void say(String text) {
        driver.findElement(By.id("text")).sendKeys(text, Keys.ENTER);
    }

    String draft() {
        return driver.findElement(By.id("text")).getDomProperty("value");
    }

    /** Presses a button of the first reply that has one with this label. */
    void choose(String label) throws Exception {
        await("#replies button", label);
        driver.findElement(By.xpath("//*[@id='replies']//button[.='" + label + "']"))
                .click();
    }

    void click(String selector) throws Exception {
        await(selector, "");
        // The driver takes what is above a reversed list's view for hidden.
        driver.executeScript("document.querySelector(arguments[0]).scrollIntoView({block: 'nearest'})", selector);
        driver.findElement(By.cssSelector(selector)).click();
    }

    /** Read in one step, since the page replaces elements as it goes. */
    List<String> texts(String selector) {
        Object found = driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])].map((found) => found.textContent)", selector);
        return ((List<?>) found).stream().map(String.class::cast).toList();
    }

    void await(String selector, String words) throws Exception {
        await(selector, texts -> texts.stream().anyMatch(text -> text.contains(words)));
    }

    void await(String selector, Predicate<List<String>> condition) throws Exception {
        try {
            Eventually.holds(selector, () -> condition.test(texts(selector)));
        } catch (AssertionError e) {
            throw new AssertionError("waited for " + selector + " in " + texts("main"), e);
        }
    }

    /** Sends a reply in the instant that the selector first matches, however slow the test's own thread is. */
    void replyOn(String selector, String text) {
        driver.executeScript("""
                const [selector, text] = arguments;
                const observer = new MutationObserver(() => {
                  if (!document.querySelector(selector)) return;
                  observer.disconnect();
                  document.getElementById('text').value = text;
                  document.getElementById('composer').requestSubmit();
                });
                observer.observe(document.body, { subtree: true, childList: true, attributes: true });
                """, selector, text);
    }

    @Override
    public void close() {
        driver.quit();
    }
}
