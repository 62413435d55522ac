package dev.sporf.it.extension;

import static dev.sporf.it.extension.Firefox.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.firefox.FirefoxCommandContext;

/** The built zip in a Firefox, worked as its user would. Sites get the first tab, its own pages a second. */
final class Extension {
    static final String PAGES = "moz-extension://" + Firefox.EXTENSION_HOST + "/pages/";

    enum Mode {
        WARN,
        BLOCK
    }

    /** Something done on one of the extension's pages. */
    interface Steps {
        void run() throws Exception;
    }

    private final Firefox firefox;
    private final String siteTab;
    private final String ownTab;

    Extension(Firefox firefox) {
        this.firefox = firefox;
        firefox.driver.installExtension(Firefox.ROOT.resolve("sdk-browser/target/sporf-extension.zip"), true);
        siteTab = firefox.driver.getWindowHandle();
        ownTab = firefox.driver.switchTo().newWindow(WindowType.TAB).getWindowHandle();
        firefox.open(PAGES + "options.html");
        firefox.driver.switchTo().window(siteTab);
    }

    void add(String origin, Path policy, Mode mode) throws Exception {
        inOptions(() -> {
            firefox.find("#origin").sendKeys(origin);
            firefox.find("#policy").sendKeys(policy.toString());
            firefox.find(mode == Mode.WARN ? "#warn" : "#block").click();
            firefox.find("#save").click();
            firefox.shows("#done", "Added " + origin);
        });
    }

    void inOptions(Steps steps) throws Exception {
        inOwnTab(() -> {
            firefox.open(PAGES + "options.html");
            steps.run();
        });
    }

    /** WebDriver cannot enter the toolbar's panel, so the popup's page is opened in a tab. */
    void inPopup(Steps steps) throws Exception {
        inOwnTab(() -> {
            Object tab = firefox.run("return browser.tabs.query({ index: 0 }).then(([tab]) => tab.id)");
            firefox.open(PAGES + "popup.html?tab=" + tab);
            steps.run();
        });
    }

    private void inOwnTab(Steps steps) throws Exception {
        firefox.driver.switchTo().window(ownTab);
        try {
            steps.run();
        } finally {
            firefox.driver.switchTo().window(siteTab);
        }
    }

    /** Waits until the real toolbar button has this state's icon, and a label with these words. */
    void shows(String state, String... words) {
        eventually()
                .untilAsserted(() -> assertThat(toolbarButton())
                        .contains("/icons/" + state + ".svg")
                        .contains(words.length == 0 ? new String[] {"Sporf"} : words));
    }

    String toolbarButton() {
        return (String) inBrowser("""
                const button = document.querySelector('#nav-bar toolbarbutton[data-extensionid]');
                return `${button.getAttribute('tooltiptext')} ${getComputedStyle(button).listStyleImage}`;
                """);
    }

    /** Does what Firefox does to an idle background page, or to one whose process has crashed. */
    void suspend() {
        inBrowser("""
                return WebExtensionPolicy.getByID(arguments[0]).extension
                  .terminateBackground({ disableResetIdleForTest: true });
                """, Firefox.EXTENSION_ID);
    }

    Object inBrowser(String script, Object... arguments) {
        firefox.driver.setContext(FirefoxCommandContext.CHROME);
        try {
            return firefox.run(script, arguments);
        } finally {
            firefox.driver.setContext(FirefoxCommandContext.CONTENT);
        }
    }
}
