package dev.sporf.attest;

import static dev.sporf.attest.Cause.MALFORMED;

import dev.sporf.attest.internal.check.EvidenceFile;
import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.internal.files.WholeFiles;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;

/**
 * A saved response that has passed its offline check: there is no other way to get one. The policy and the certificates
 * are judged at the attested time, so the check gives the same result years later. Immutable.
 */
public final class Evidence {
    private final EvidenceFile file;
    private final Verdict verdict;

    private Evidence(EvidenceFile file, Verdict verdict) {
        this.file = file;
        this.verdict = verdict;
    }

    /**
     * Checks a file of at most 256 MiB, with no network and no clock.
     *
     * @throws RejectedException unless the response was {@link Level#ATTESTED} under the policy
     */
    public static Evidence verify(Path file, Policy policy) throws IOException {
        return verify(WholeFiles.read(file, EvidenceFile.MAX_MEBIBYTES), policy);
    }

    /** As {@link #verify(Path, Policy)}, from the file's bytes. */
    public static Evidence verify(byte[] json, Policy policy) throws RejectedException {
        try {
            EvidenceFile file = EvidenceFile.parse(json);
            return new Evidence(file, Verdict.of(Level.ATTESTED, file.check(policy.file())));
        } catch (FormatException e) {
            throw new RejectedException(new Rejection(MALFORMED, String.valueOf(e.getMessage())));
        } catch (Rejection e) {
            throw new RejectedException(e);
        }
    }

    /** Always {@link Level#ATTESTED}, with the attested time. */
    public Verdict verdict() {
        return verdict;
    }

    /** The request's method. */
    public String method() {
        return file.response().request().method();
    }

    /** The request's URL, with only the parts that the proof covers: for a static file, no query. */
    public URI uri() {
        return URI.create(file.provedUrl());
    }

    /** The response's status. */
    public int statusCode() {
        return file.response().status();
    }

    /** The header fields that the proof covers, by lower-case name. */
    public Map<String, String> headers() {
        return file.coveredFields();
    }

    /** A copy of the body. */
    public byte[] body() {
        return file.body().clone();
    }
}
