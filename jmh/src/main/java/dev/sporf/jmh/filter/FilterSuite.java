package dev.sporf.jmh.filter;

import dev.sporf.jmh.report.Figure;
import dev.sporf.jmh.report.Page;
import dev.sporf.jmh.report.Plot;
import dev.sporf.jmh.report.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.MessageFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The filter beside bare Jetty, the hashing floor and direct signing. docs/performance/filter.md gives the method. */
public final class FilterSuite implements Suite {
    @Override
    public List<Figure> run(boolean quick) throws IOException, InterruptedException {
        // The serial collector's pauses are all its CPU time. A small young generation spreads them over the turns.
        String memory = "-XX:+UseSerialGC -Xms1g -Xmx1g -Xmn128m";
        // These only shorten the warm-up: two optimizing compilers, which get their work early.
        String compiler = "-XX:CICompilerCount=3 -XX:CompileThresholdScaling=0.3 -XX:Tier4LoadFeedback=100";
        return Fork.run(FilterRun.class, quick, (memory + " " + compiler).split(" "));
    }

    @Override
    public void illustrate(List<Figure> figures, Path folder) throws IOException {
        List<Figure> times = figures.stream()
                .filter(figure -> figure.title().startsWith(FilterRun.CPU))
                .map(figure -> new Figure(
                        figure.title().substring(FilterRun.CPU.length()).replace("`", ""),
                        figure.unit(),
                        figure.median(),
                        figure.lowest(),
                        figure.highest(),
                        null))
                .toList();
        Files.writeString(folder.resolve("filter.svg"), Plot.bars("Server CPU for a page, 64 connections", times));

        Object[] ours = Stream.of(
                        "`sporf` from the pool ÷ bare (512)",
                        "`sporf`, pool empty, BouncyCastle ÷ bare (512)",
                        "`sporf`, pool empty, Corretto ÷ bare (512)",
                        "`spork` with follow-up proofs ÷ bare (512)",
                        "`spork` with follow-up proofs ÷ bare (64)")
                .map(title -> figures.stream()
                        .filter(figure -> figure.title().equals(title))
                        .findFirst()
                        .orElseThrow()
                        .median())
                .toArray();
        String table = """
                | Case | The paper | Here, with 512 connections |
                |---|---|---|
                | Signed with keys made in advance | Sporf: 0.25 (1,500 of 6,100 requests a second) | {0,number,0.00} |
                | Signed under sustained load | Sporf: 0.08 (500 keys a second) | {1,number,0.00}; with Corretto {2,number,0.00} |
                | One proof request for eleven objects | Spork, Table III: 0.66 with the full IMA list, 0.87 with a reduced \
                and compressed one. Ten of the objects are static | {3,number,0.00}, which flatters (see above), and {4,number,0.00} with \
                64 connections. All eleven are dynamic |
                | One proof request for each page | Spork, Table I, dynamic pages of 10 KB: 0.15 | Not measured |
                """;
        Page.fill(folder.resolve("filter.md"), "papers", new MessageFormat(table, Locale.ROOT).format(ours));
    }
}
