package dev.sporf.jmh.filter;

import dev.sporf.jmh.jvm.Fork;
import dev.sporf.jmh.report.BenchmarkSuite;
import dev.sporf.jmh.report.Figure;
import java.io.IOException;
import java.util.List;

/**
 * The filter beside bare Jetty, the hashing floor and direct signing. A ratio compares pages served for the same server
 * CPU time, and its title has the number of connections in brackets. It needs wrk, and Linux on x86-64 for Corretto's
 * provider.
 *
 * <ul>
 *   <li>The server is one {@link Stage} in a new JVM. The static file has the page's size, and comes from Jetty's
 *       {@code DefaultServlet} with its cache on.
 *   <li>The load is one wrk thread on loopback. Its requests have the headers of a real client, with its key and the
 *       epoch that it holds. A visitor's have none of them, so each response is signed and carries its whole epoch.
 *   <li>CPU is that of Jetty's threads, in the kernel too, the collector's pauses, and the filter's threads with the
 *       software attester's ten quotes a second. Compiling is left out, and so is filling a pool, which the default
 *       settings do not have.
 *   <li>In a round each variant has two turns, in mirrored order. A slow machine's compiler outlasts the quick form's
 *       warm-up.
 *   <li>"From the pool" is a burst: the pool fills between turns, and a round in which it could have run empty is made
 *       again.
 *   <li>With follow-up proofs, one request after every eleven pages asks for all eleven, waits for the quote, and is
 *       charged to the pages. It holds its connection meanwhile, so with 64 connections the server is often idle and
 *       wakes a thread for most requests. A second load asks once the next epoch has begun, and keeps the server
 *       busy. wrk's script also raises bare Jetty's cost, which flatters these ratios.
 *   <li>Until {@code ATTESTED}, a response waits for half of the quote under way and all of the next, so 1.5 quotes is
 *       the least possible mean.
 * </ul>
 *
 * <p>Under load, {@code SporfClient} takes a response of each Sporf variant to {@code ATTESTED}, and the baselines'
 * digests and signatures are verified. An error status or an unproved response fails the run.
 */
public final class FilterSuite implements BenchmarkSuite {
    @Override
    public List<Figure> run(boolean quick) throws IOException, InterruptedException {
        // The serial collector's pauses are all its CPU time. A small young generation spreads them over the turns.
        String memory = "-XX:+UseSerialGC -Xms1g -Xmx1g -Xmn128m";
        // These only shorten the warm-up: two optimizing compilers, which get their work early.
        String compiler = "-XX:CICompilerCount=3 -XX:CompileThresholdScaling=0.3 -XX:Tier4LoadFeedback=100";
        return Fork.run(FilterRun.class, quick, (memory + " " + compiler).split(" "));
    }
}
