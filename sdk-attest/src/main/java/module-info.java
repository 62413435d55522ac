import org.jspecify.annotations.NullMarked;

/** TPM quotes, measurement logs, policies and response proofs. */
@NullMarked
@SuppressWarnings("module") // The qualified exports name modules that are built after this one.
module dev.sporf.attest {
    requires transitive dev.sporf;
    requires transitive java.net.http;
    requires com.fasterxml.jackson.databind;
    requires org.bouncycastle.provider;
}
