package dev.sporf.messaging;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Writes down what a listener hears, in words such as "alice 1", "gap alice 2-3" and "REPLAY alice 1". */
final class Recorder implements InboxListener {
    final BlockingQueue<String> events = new LinkedBlockingQueue<>();

    /** What was heard since the last call. */
    List<String> take() {
        List<String> taken = new ArrayList<>();
        events.drainTo(taken);
        return taken;
    }

    @Override
    public void delivered(Delivery delivery) {
        events.add(name(delivery));
    }

    @Override
    public void gap(StreamId stream, long first, long last) {
        events.add("gap " + stream.sender() + " " + first + "-" + last);
    }

    @Override
    public void late(Delivery delivery) {
        events.add("late " + name(delivery));
    }

    @Override
    public void rejected(Rejection rejection) {
        events.add(rejection.reason() + " " + name(rejection.envelope()));
    }

    private static String name(Delivery delivery) {
        return (delivery.mayBeRepeat() ? "repeat " : "") + name(delivery.envelope());
    }

    private static String name(Envelope envelope) {
        return envelope.sender() + " " + envelope.sequence();
    }
}
