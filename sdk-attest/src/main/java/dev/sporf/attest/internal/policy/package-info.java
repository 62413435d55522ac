/** What a client trusts: the policy's format, its rules of approval, and signed documents. No network. */
package dev.sporf.attest.internal.policy;
