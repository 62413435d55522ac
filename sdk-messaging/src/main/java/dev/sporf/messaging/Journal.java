package dev.sporf.messaging;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The latest states of a table's busy streams, which count instead of those streams' rows. One row, a page, holds about
 * a hundred of them, so a batch that touches many streams writes few rows.
 *
 * <p>This is a copy of what the table holds, and <b>is good only while the table has the same {@link #head}</b>. Every
 * change gives a new random head. So a store sees when another has served meanwhile, or when a commit that seemed to
 * fail did not. Thread-safe.
 */
final class Journal {
    /** No stream has a sender with a control character. */
    private static final String SENDER = "\tjournal";

    static final Table.Key HEAD = new Table.Key(SENDER, "head");
    static final Journal NONE = new Journal(null, 0, 0, Map.of());

    /** About 9 MB to read at a restart. */
    static final int MAX_PAGES = 4096;

    /** About 10 MB of heap, with short names. */
    static final int MAX_STREAMS = 1 << 15;

    /** The numbers of pages and of lines, and a random mark. Null while the table has no journal. */
    private final @Nullable String head;

    private final int pages;
    private final int lines;

    /** Shared with this journal's successors, which change it once their pages are committed. */
    private final Map<StreamId, Sequences> states;

    private Journal(@Nullable String head, int pages, int lines, Map<StreamId, Sequences> states) {
        this.head = head;
        this.pages = pages;
        this.lines = lines;
        this.states = states;
    }

    static Journal read(Table table, Connection connection) throws SQLException {
        return of(table.readSender(connection, SENDER));
    }

    /** From all the rows that it {@link #owns}. */
    static Journal of(Map<Table.Key, String> rows) throws SQLException {
        if (rows.isEmpty()) {
            return NONE;
        }
        String head = rows.getOrDefault(HEAD, "");
        String[] counts = head.split(" ", -1);
        List<String> pages = new ArrayList<>();
        while (rows.containsKey(page(pages.size()))) {
            pages.add(rows.get(page(pages.size())));
        }
        if (counts.length != 3 || !counts[0].equals(Integer.toString(pages.size()))) {
            throw new SQLException("the table's journal has lost rows");
        }
        try {
            int lines = Integer.parseInt(counts[1]);
            return new Journal(head, pages.size(), lines, new ConcurrentHashMap<>(JournalPages.read(pages, lines)));
        } catch (IOException | IllegalArgumentException e) {
            throw new SQLException("the table's journal is damaged: " + e.getMessage(), e);
        }
    }

    static boolean owns(Table.Key row) {
        return row.sender().equals(SENDER);
    }

    private static Table.Key page(int number) {
        return new Table.Key(SENDER, Integer.toString(number));
    }

    boolean hasHead(@Nullable String text) {
        return Objects.equals(head, text);
    }

    @Nullable
    Sequences state(StreamId stream) {
        return states.get(stream);
    }

    Map<StreamId, Sequences> states() {
        return Collections.unmodifiableMap(states);
    }

    /** Writes these states. The result is of use once it has heard that they were {@link #committed}. */
    Journal with(Table table, Connection connection, Map<StreamId, Sequences> changes) throws SQLException {
        if (changes.isEmpty()) {
            return this;
        }
        boolean full = pages >= MAX_PAGES || states.size() >= MAX_STREAMS;
        return full ? fold(table, connection, changes) : append(table, connection, changes);
    }

    void committed(Map<StreamId, Sequences> changes) {
        if (head != null) {
            states.putAll(changes);
        }
    }

    private Journal append(Table table, Connection connection, Map<StreamId, Sequences> changes) throws SQLException {
        Map<Table.Key, String> added = new HashMap<>();
        for (String text : JournalPages.write(changes)) {
            added.put(page(pages + added.size()), text);
        }
        int allPages = pages + added.size();
        int allLines = lines + changes.size();
        String next = allPages + " " + allLines + " " + UUID.randomUUID();
        replaceHead(table, connection, next);
        table.insert(connection, added);
        return new Journal(next, allPages, allLines, head == null ? new ConcurrentHashMap<>() : states);
    }

    /** Writes every state, and then these, to its stream's row, and deletes the journal. */
    private Journal fold(Table table, Connection connection, Map<StreamId, Sequences> changes) throws SQLException {
        replaceHead(table, connection, "folding");
        Map<StreamId, Sequences> all = new HashMap<>(states);
        all.putAll(changes);
        List<Table.Key> keys = all.keySet().stream().map(Table.Key::new).toList();
        table.write(connection, all, table.read(connection, keys).keySet());
        table.deleteSender(connection, SENDER);
        return NONE;
    }

    /** Also keeps other writers out until the commit. */
    private void replaceHead(Table table, Connection connection, String next) throws SQLException {
        if (head == null) {
            table.insert(connection, Map.of(HEAD, next));
        } else if (!table.replace(connection, HEAD, head, next)) {
            throw new SQLException("another store writes to this table: give each outbox and each inbox its own");
        }
    }
}
