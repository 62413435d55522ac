/** All that a verifier does around the checks: fetching, caching, retries, policy refresh and clock correction. */
package dev.sporf.attest.internal.live;
