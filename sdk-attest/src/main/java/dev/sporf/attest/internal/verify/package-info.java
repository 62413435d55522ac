/** The verifier: the steps of docs/formats/responses.md and the appraisal of docs/formats/attestation.md. */
package dev.sporf.attest.internal.verify;
