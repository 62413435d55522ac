package dev.sporf.jmh.streams;

import dev.sporf.jmh.jvm.Fork;
import dev.sporf.jmh.report.BenchmarkSuite;
import dev.sporf.jmh.report.Figure;
import java.io.IOException;
import java.util.List;

/**
 * Server-sent events through the filter to {@code SporfClient}, beside the same Jetty with no filter and the JDK's
 * client. Each process needs a little more than 10,000 open files.
 *
 * <ul>
 *   <li>Each server has its own JVM, with a heap of 256 MB and the serial collector. The filter has its defaults and the
 *       software attester. The clients share a third JVM, with one HTTP/1.1 connection on loopback for each stream.
 *   <li>An event has about 35 bytes, and takes one blocking write and one flush, so each has its own checkpoint. One
 *       thread writes to all streams in a row, which is the cheapest way for the bare server.
 *   <li>Readers take events at {@code SIGNED}, and their follow-ups run as they do for any caller. A turn ends when all
 *       its events are {@code ATTESTED}. A stream that fails, or a server that fills its heap, fails the run.
 *   <li>The long stream has a million events, sent as fast as they are read. After each tenth, with the stream open, a
 *       full collection gives each side's live heap. It also warms up the compilers.
 *   <li>A lone event comes 10 ms after the one before, on a server's only stream. Its time runs from before the write
 *       until the reader has it, by {@link System#nanoTime}, which on Linux is the same clock in every process. A turn
 *       gives the median of 25 events.
 *   <li>CPU is that of the server's whole process, with the kernel's share, collecting, compiling, quotes and
 *       follow-ups, while 1,000 streams get 20 events a second each. A machine that falls short of 20,000 events a
 *       second spreads the quotes and follow-ups over fewer events, to Sporf's cost.
 *   <li>A checkpoint's size is the difference in bytes on those streams' connections. Follow-ups use other connections,
 *       and are left out.
 *   <li>The 10,000 idle streams are on new servers, and have had one event each. Jetty's direct buffers are outside the
 *       heap, and may take 1 GB. Quotes are counted beside those of a server with no stream, and then each verified
 *       stream must reach its proper end.
 * </ul>
 *
 * <p>The quick form has fewer and shorter rounds, 200,000 events in the long stream, and 1,000 idle streams. On a
 * slow machine the compiler outlasts its warm-up, which raises the CPU ratio.
 */
public final class StreamsSuite implements BenchmarkSuite {
    @Override
    public List<Figure> run(boolean quick) throws IOException, InterruptedException {
        return Fork.run(StreamsRun.class, quick, "-XX:+UseSerialGC", "-Xmx1g");
    }
}
