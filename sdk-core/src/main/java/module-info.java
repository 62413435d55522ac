import org.jspecify.annotations.NullMarked;

/** Keys, trees and batch signatures. */
@NullMarked
module dev.sporf {
    requires transitive org.jspecify;
    requires com.google.protobuf;
    requires org.bouncycastle.provider;

    exports dev.sporf.tree;
}
