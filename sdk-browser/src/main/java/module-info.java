/** The JavaScript verifier. It has no classes, and is open so that the filter can read its resources. */
open module dev.sporf.browser {}
