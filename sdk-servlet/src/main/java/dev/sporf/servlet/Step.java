package dev.sporf.servlet;

import java.io.IOException;

/** Work on the container's response. */
interface Step {
    void run() throws IOException;
}
