import org.jspecify.annotations.NullMarked;

/** Signed channels, delayed verification and Kafka. */
@NullMarked
module dev.sporf.messaging {
    requires transitive dev.sporf;
    requires transitive java.sql;

    exports dev.sporf.messaging;
}
