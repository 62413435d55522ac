package dev.sporf.it.release;

import static dev.sporf.it.release.Listings.REFERENCE;
import static dev.sporf.it.release.Listings.assertListed;
import static dev.sporf.it.release.Listings.lines;
import static dev.sporf.it.release.Listings.row;
import static dev.sporf.it.release.Listings.settingsNamedBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.cli.Sporf;
import dev.sporf.servlet.SporfFilter;
import dev.sporf.timeserver.TimeServer;
import jakarta.servlet.DispatcherType;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Holds what is public to the listings in api-baseline/, and the manual to what is public. */
class SurfaceTest {
    @ParameterizedTest
    @MethodSource("dev.sporf.it.release.Modules#libraries")
    void javaTypes(String module) throws Exception {
        StringBuilder listing = new StringBuilder();
        for (Class<?> type : Modules.publicTypes(module)) {
            listing.append(Signatures.of(type));
            assertThat(REFERENCE).contains("`" + type.getNestHost().getSimpleName() + "`");
        }
        assertThat(listing).as("an API that shows a hidden type").doesNotContain(".internal.");
        assertListed(module, listing.toString().replaceAll("java\\.(lang|util)\\.(?=[A-Z])", ""));
    }

    @Test
    void noLibraryIsLeftOut() throws IOException {
        try (Stream<Path> listings = Files.list(Checkout.ROOT.resolve("api-baseline"))) {
            assertThat(listings.map(file -> file.getFileName().toString().replace(".txt", ""))
                            .filter(name -> name.startsWith("dev.sporf")))
                    .containsExactlyInAnyOrderElementsOf(Modules.libraries());
        }
    }

    @Test
    void javaScriptExports() throws IOException {
        List<String> names = Pattern.compile("export \\{ (.*) }")
                .matcher(Checkout.read("sdk-browser/src/main/js/sporf.js"))
                .results()
                .flatMap(match -> Stream.of(match.group(1).split(", ", -1)))
                .toList();
        assertDocumented(names);
        assertListed("javascript", lines("", names));
    }

    @Test
    void settings() throws IOException {
        Map<String, String> unknown = Map.of("unknown", "1");
        ServletContextHandler application = new ServletContextHandler();
        application.addFilter(new SporfFilter(unknown), "/*", EnumSet.allOf(DispatcherType.class));
        Server withoutConnectors = new Server();
        withoutConnectors.setHandler(application);
        List<String> filter = settingsNamedBy(withoutConnectors::start);
        List<String> timeServer = settingsNamedBy(() -> TimeServer.start(unknown));
        assertDocumented(filter);
        assertDocumented(timeServer);
        assertListed("settings", lines("filter ", filter) + lines("timeserver ", timeServer));
    }

    @Test
    void commands() throws Exception {
        Constructor<Sporf> sporf = Sporf.class.getDeclaredConstructor(PrintStream.class);
        sporf.setAccessible(true);
        String page = Checkout.read("docs/reference/cli.md");
        StringBuilder listing = new StringBuilder();
        for (CommandSpec command : below(new CommandLine(sporf.newInstance(System.out)).getCommandSpec())
                .toList()) {
            List<String> options = optionsOf(command);
            assertThat(REFERENCE).contains(command.qualifiedName().replaceFirst("^sporf ", ""));
            options.forEach(
                    option -> assertThat(page).as("docs/reference/cli.md").containsPattern(option + "(?![\\w-])"));
            listing.append(command.qualifiedName()).append('\n').append(lines("  ", options));
        }
        assertListed("commands", listing.toString());
    }

    @Test
    void launchers() throws Exception {
        StringBuilder listing = new StringBuilder();
        for (CommandSpec root : List.of(
                commandOf("dev.sporf.chat.demo.Main", "command"),
                commandOf("dev.sporf.timeserver.Main", "commandLine"),
                commandOf("dev.sporf.cryptoserver.internal.server.Main", "commandLine"))) {
            String row = row("`" + root.name() + "`");
            for (CommandSpec command :
                    Stream.concat(Stream.of(root), below(root)).toList()) {
                List<String> options = optionsOf(command);
                assertThat(row).contains("`" + command.name());
                options.forEach(option -> assertThat(row).containsPattern(option + "(?![\\w-])"));
                listing.append(command.qualifiedName()).append('\n').append(lines("  ", options));
            }
        }
        assertListed("launchers", listing.toString());
    }

    private static CommandSpec commandOf(String main, String factory) throws ReflectiveOperationException {
        Method method = Class.forName(main).getDeclaredMethod(factory);
        method.setAccessible(true);
        return ((CommandLine) method.invoke(null)).getCommandSpec();
    }

    private static List<String> optionsOf(CommandSpec command) {
        return command.options().stream()
                .filter(option -> !option.usageHelp() && !option.versionHelp())
                .flatMap(option -> Stream.of(option.names()))
                .toList();
    }

    private static Stream<CommandSpec> below(CommandSpec command) {
        return command.subcommands().values().stream()
                .map(CommandLine::getCommandSpec)
                .flatMap(child -> Stream.concat(Stream.of(child), below(child)));
    }

    private static void assertDocumented(List<String> names) {
        assertThat(REFERENCE)
                .contains(names.stream().map(name -> "`" + name + "`").toList());
    }
}
