package dev.sporf.messaging;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A store in memory that counts its calls, and fails when told to. */
final class FlakyStore implements SequenceStore {
    private final SequenceStore memory = SequenceStore.inMemory();
    boolean failLoads;
    boolean failSaves;

    /** The commit succeeds, but the caller never learns that it did. */
    boolean failAfterSaving;

    /** The first write of a round succeeds, and the one that confirms its deliveries fails. */
    boolean failConfirmations;

    int loads;
    int saves;

    @Override
    public Sequences load(StreamId stream) throws IOException {
        loads++;
        failIf(failLoads);
        return memory.load(stream);
    }

    @Override
    public void save(Map<StreamId, Sequences> changes) throws IOException {
        failIf(failConfirmations);
        save(changes, List.of());
    }

    @Override
    public void save(Map<StreamId, Sequences> changes, List<Delivery> deliveries) throws IOException {
        saves++;
        failIf(failSaves);
        memory.save(changes);
        failIf(failAfterSaving);
    }

    private static void failIf(boolean broken) throws IOException {
        if (broken) {
            throw new IOException("the disk is full");
        }
    }
}
