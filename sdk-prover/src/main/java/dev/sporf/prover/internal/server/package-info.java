/** The web server's engine: it proves responses and answers the endpoints, with no servlet in sight. */
package dev.sporf.prover.internal.server;
