package dev.sporf.it.deployments;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** What Sporf logs from now until this is closed. */
final class LogLines extends java.util.logging.Handler implements AutoCloseable {
    private final Logger logger = Logger.getLogger("dev.sporf");
    private final Queue<String> lines = new ConcurrentLinkedQueue<>();

    LogLines() {
        logger.addHandler(this);
    }

    List<String> with(String text) {
        return lines.stream().filter(line -> line.contains(text)).toList();
    }

    @Override
    public void publish(LogRecord line) {
        lines.add(line.getMessage());
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
    }
}
