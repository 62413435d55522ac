/** The JavaScript verifier. It has no classes, and is open so that the filter can read its resources. */
@org.jspecify.annotations.NullMarked
open module dev.sporf.browser {
    requires static org.jspecify;
}
