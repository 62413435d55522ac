import org.jspecify.annotations.NullMarked;

/** A server that quotes its clock. */
@NullMarked
module dev.sporf.timeserver {
    requires transitive org.jspecify;
    requires dev.sporf.prover;
    requires org.eclipse.jetty.server;
    requires static info.picocli;

    exports dev.sporf.timeserver;
}
