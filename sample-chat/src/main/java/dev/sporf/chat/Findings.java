package dev.sporf.chat;

import dev.sporf.messaging.Delivery;
import dev.sporf.messaging.InboxListener;
import dev.sporf.messaging.Rejection;
import dev.sporf.messaging.StreamId;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Words the inbox's rejections and gaps as warnings for a room. Not thread-safe. */
final class Findings implements InboxListener {
    /** Anyone can send forgeries, so they must not be able to fill the history. */
    private static final int MAX_WARNINGS = 10;

    private final String server;
    private final List<String> warnings = new ArrayList<>();
    private final List<Rejection> undecided = new ArrayList<>();

    Findings(String server) {
        this.server = server;
    }

    /** The store has written the message already. */
    @Override
    public void delivered(Delivery delivery) {}

    @Override
    public void gap(StreamId stream, long first, long last) {
        warnings.add("%s has not received messages %d to %d of %s".formatted(server, first, last, stream.sender()));
    }

    @Override
    public void rejected(Rejection rejection) {
        switch (rejection.reason()) {
            case REPLAY -> {} // A courier that misses an acknowledgement sends again.
            case UNDECIDED -> undecided.add(rejection);
            default -> warnings.add(server + " refused a message: " + rejection.detail());
        }
    }

    /** Returns the warnings since the last call, or throws if a message could not be judged and must be kept. */
    List<String> take() throws SQLException {
        try {
            if (!undecided.isEmpty()) {
                throw new SQLException("cannot judge " + undecided.get(0));
            }
            List<String> taken = new ArrayList<>(warnings.subList(0, Math.min(warnings.size(), MAX_WARNINGS)));
            if (warnings.size() > MAX_WARNINGS) {
                taken.add(server + " had " + (warnings.size() - MAX_WARNINGS) + " more such warnings");
            }
            return taken;
        } finally {
            warnings.clear();
            undecided.clear();
        }
    }
}
