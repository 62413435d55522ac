package dev.sporf.prover;

import dev.sporf.prover.internal.attester.Attester;
import dev.sporf.prover.internal.http.Warnings;
import dev.sporf.prover.internal.node.Threads;
import dev.sporf.prover.internal.software.AttachedAgents;
import dev.sporf.prover.internal.software.NamedDigest;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;

/** Adds an agent to the log within a second of its being attached, so that the next quote shows it. */
final class AgentWatch implements AutoCloseable {
    private final AttachedAgents agents;
    private final Attester attester;
    private final Thread thread = Threads.every("agents", Duration.ofSeconds(1), this::look);
    private int logged;

    AgentWatch(AttachedAgents agents, Attester attester) {
        this.agents = agents;
        this.attester = attester;
        thread.start();
    }

    private void look() {
        try {
            List<NamedDigest> found = agents.measure();
            if (found.size() > logged) {
                attester.extend(found);
                logged = found.size();
            }
        } catch (IOException e) {
            Warnings.LOG.log(Level.WARNING, "Sporf: cannot measure an attached agent yet: " + e.getMessage());
        }
    }

    @Override
    public void close() {
        Threads.stop(thread);
    }
}
