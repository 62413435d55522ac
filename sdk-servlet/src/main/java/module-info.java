import org.jspecify.annotations.NullMarked;

/** The servlet filter that proves responses, and its endpoints. */
@NullMarked
module dev.sporf.servlet {
    requires transitive jakarta.servlet;
    requires dev.sporf.prover;
    requires dev.sporf.browser;
    requires static micrometer.core;

    exports dev.sporf.servlet;
}
