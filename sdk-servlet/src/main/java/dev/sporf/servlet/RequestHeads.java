package dev.sporf.servlet;

import dev.sporf.prover.RequestHead;
import dev.sporf.servlet.internal.upload.Taps;
import jakarta.servlet.http.HttpServletRequest;

/** Describes a container's request to the prover. */
final class RequestHeads {
    private RequestHeads() {}

    static RequestHead of(HttpServletRequest request) {
        return of(request, Taps.OTHER);
    }

    static RequestHead of(HttpServletRequest request, Taps.Source source) {
        String name = request.getServerName();
        String host = name.indexOf(':') >= 0 && !name.startsWith("[") ? "[" + name + "]" : name;
        int port = request.getServerPort();
        return new RequestHead(
                request.getMethod(),
                request.getScheme(),
                port <= 0 ? host : host + ":" + port,
                request.getRequestURI(),
                request.getQueryString(),
                header -> source.lines(request, header));
    }
}
