/**
 * Shows the prover every byte of a request's body that the application can see.
 *
 * <p>A container parses forms and multipart bodies from a stream of its own, which no request wrapper can reach. To
 * parse them here would change their limits and errors. So the taps for Jetty and Tomcat sit below those parsers, where
 * all ways of reading meet. They use reflection, since the filter depends on no container and Jetty hides its classes
 * from a WAR.
 */
package dev.sporf.servlet.internal.upload;
