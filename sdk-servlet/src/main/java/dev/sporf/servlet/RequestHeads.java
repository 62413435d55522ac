package dev.sporf.servlet;

import dev.sporf.prover.RequestHead;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.List;

/** Describes a container's request to the prover. */
final class RequestHeads {
    private RequestHeads() {}

    static RequestHead of(HttpServletRequest request) {
        String name = request.getServerName();
        String host = name.indexOf(':') >= 0 && !name.startsWith("[") ? "[" + name + "]" : name;
        int port = request.getServerPort();
        return new RequestHead(
                request.getMethod(),
                request.getScheme(),
                port <= 0 ? host : host + ":" + port,
                request.getRequestURI(),
                request.getQueryString(),
                header -> request.getHeader(header) == null ? List.of() : Collections.list(request.getHeaders(header)));
    }
}
