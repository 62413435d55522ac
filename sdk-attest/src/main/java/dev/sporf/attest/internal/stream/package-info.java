/** The keys, frames and tree of docs/formats/streams.md, as server and client share them. */
package dev.sporf.attest.internal.stream;
