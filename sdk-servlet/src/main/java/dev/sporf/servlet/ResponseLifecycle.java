package dev.sporf.servlet;

import dev.sporf.prover.PendingProof;
import dev.sporf.prover.Reply;
import dev.sporf.prover.RequestHead;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One response's way through the filter, over all its dispatches and async cycles. It decides when the {@link HeldBody}
 * ends: when the last dispatch returns, when a forward does, or at {@code complete()}.
 *
 * <p>{@code complete()} may race with the return of the dispatch that started the cycle. The monitor decides which of
 * the two comes last and ends the body; it is never held across another call.
 */
final class ResponseLifecycle {
    /** Set only where a later dispatch may arrive without the wrapper. */
    private static final String ATTRIBUTE = ResponseLifecycle.class.getName();

    private final Services services;
    private final HttpServletRequest request;
    private final RequestHead head;
    private final PendingProof proof;
    private final Upload upload;
    private final HeldBody body;
    private final ProvingResponse response;

    private boolean inDispatch;
    private boolean cycleStarted;
    private boolean completeCalled;
    private HttpServletRequest passedOn;
    private volatile boolean dispatchAwaited;
    private volatile @Nullable ProvingAsyncContext async;

    /**
     * @param request the container's own, which no filter and no dispatch has changed
     * @param replaced the response whose place this error page takes, if any
     */
    ResponseLifecycle(
            Services services,
            HttpServletRequest request,
            RequestHead head,
            HttpServletResponse container,
            @Nullable ResponseLifecycle replaced) {
        this.services = services;
        this.request = request;
        this.passedOn = request;
        this.head = head;
        this.proof = replaced == null
                ? services.prover().begin(head)
                : services.prover().begin(head, replaced.proof);
        this.upload = replaced == null ? Upload.open(services, request, proof.requestBody()) : replaced.upload;
        ContainerHead responseHead = ContainerHead.of(request, container, services.dialect());
        this.body = new HeldBody(services, responseHead, proof, upload, head.method());
        this.response = new ProvingResponse(this, responseHead, body);
    }

    /** The lifecycle that an earlier dispatch of this request began, if any. */
    static @Nullable ResponseLifecycle find(HttpServletRequest request, ServletResponse response) {
        ProvingResponse wrapper = wrapperIn(response);
        if (wrapper != null) {
            return wrapper.lifecycle();
        }
        boolean later = request.getDispatcherType() != DispatcherType.REQUEST;
        return later && request.getAttribute(ATTRIBUTE) instanceof ResponseLifecycle lifecycle ? lifecycle : null;
    }

    private static @Nullable ProvingResponse wrapperIn(ServletResponse response) {
        ServletResponse next = response;
        while (next instanceof ServletResponseWrapper wrapper) {
            if (wrapper instanceof ProvingResponse ours) {
                return ours;
            }
            next = wrapper.getResponse();
        }
        return null;
    }

    /** The response itself if it leads to the wrapper, and otherwise the wrapper. */
    ServletResponse wrap(ServletResponse given) {
        return wrapperIn(given) != null ? given : response;
    }

    Dialect dialect() {
        return services.dialect();
    }

    Map<String, List<String>> replacedRequestHeaders() {
        return proof.replacedRequestHeaders();
    }

    /** Whether the client asks for a 304 to be proved. */
    boolean namesValidators() {
        String commitment = request.getHeader("Sporf-Request");
        return commitment != null && commitment.contains("validators=");
    }

    String location(String target) {
        return services.locations().resolve(target, request);
    }

    /** Tomcat runs an include with its own wrappers under the filter's, so calls that it will ignore pass ours. */
    boolean isIncluding() {
        return passedOn.getDispatcherType() == DispatcherType.INCLUDE;
    }

    synchronized boolean isInDispatch() {
        return inDispatch;
    }

    /** Runs a dispatch that the container began. */
    void dispatch(HttpServletRequest given, ServletResponse givenResponse, FilterChain chain)
            throws IOException, ServletException {
        if (upload.isTapped()) {
            // An error page must find the body, even if the container raised the error itself.
            request.setAttribute(ATTRIBUTE, this);
        }
        try {
            run(upload.enter(given), givenResponse, chain);
        } finally {
            upload.leave();
        }
    }

    private void run(HttpServletRequest given, ServletResponse givenResponse, FilterChain chain)
            throws IOException, ServletException {
        synchronized (this) {
            inDispatch = true;
            cycleStarted = false;
            completeCalled = false;
            dispatchAwaited = false;
        }
        body.resume();
        if (dialect().blocksAfterDispatch()) {
            body.setNonBlocking(null);
        }
        boolean wasAsync = given.getDispatcherType() != DispatcherType.REQUEST && request.isAsyncStarted();
        boolean returned = false;
        try {
            Optional<Reply> refusal = proof.refusal();
            if (refusal.isPresent()) {
                refuse(refusal.get());
            } else if (!body.isBroken()) {
                passedOn = ProvingRequest.wrap(this, given);
                chain.doFilter(passedOn, wrap(givenResponse));
            }
            returned = true;
        } finally {
            if (!returned) {
                leaveDispatch();
                giveUp();
            }
        }
        if (!leaveDispatch()) {
            return;
        }
        if (async == null && !wasAsync && request.isAsyncStarted()) {
            services.warnOnce("async was started on an unwrapped request, so its response has no proof", head.path());
            giveUp();
            return;
        }
        body.ending().finish();
        FramedBody framed = body.framed();
        if (framed != null && !hasOpenCycle()) {
            framed.awaitEnd();
        }
    }

    private void refuse(Reply refusal) throws IOException {
        if (dialect().cachesRequestLines()) {
            response.setHeader("Connection", "close");
        }
        ReplyWriter.write(refusal, response);
    }

    /** Returns whether the response ends with this dispatch. */
    private synchronized boolean leaveDispatch() {
        inDispatch = false;
        return !cycleStarted || completeCalled;
    }

    /** Runs a forward or an include, or a second mapping of the filter. */
    void nest(HttpServletRequest given, ServletResponse givenResponse, FilterChain chain)
            throws IOException, ServletException {
        if (given.getDispatcherType() != DispatcherType.FORWARD) {
            chain.doFilter(given, givenResponse);
            return;
        }
        // Jetty clears only its own buffer.
        givenResponse.resetBuffer();
        chain.doFilter(given, givenResponse);
        // A wrapper of the application's may have more to write; the container closes that one first.
        if (givenResponse == response && !request.isAsyncStarted() && !hasOpenCycle()) {
            forwardEnded();
        }
    }

    private synchronized boolean hasOpenCycle() {
        return cycleStarted;
    }

    void forwardEnded() throws IOException {
        if (body.isProvable()) {
            body.ending().close();
        }
    }

    /** Called before the container changes the headers by itself, which it may not once they count as sent. */
    void settle() {
        body.settle();
    }

    /** Hands the response to the container, which may follow with an error dispatch. */
    void giveUp() {
        request.setAttribute(ATTRIBUTE, this);
        body.ending().giveUp();
    }

    void replace() {
        body.ending().replace();
    }

    /** Jetty closes the connection over a body that is left, and a client that is still sending would miss the answer. */
    void skipUpload() {
        upload.finish(true);
    }

    /** Nobody would end a body that is written in an async dispatch which the filter is not mapped to. */
    void checkWatched() {
        if (dispatchAwaited && !isInDispatch() && body.isHeld()) {
            warnUnmapped();
            body.ending().giveUp();
        }
    }

    private void warnUnmapped() {
        services.warnOnce(
                "the filter is not mapped to the ASYNC dispatcher, so async responses have no proof", head.path());
    }

    @Nullable
    ProvingAsyncContext async() {
        return async;
    }

    void cycleStarted(ProvingAsyncContext context) {
        request.setAttribute(ATTRIBUTE, this);
        async = context;
        body.linger();
        synchronized (this) {
            cycleStarted = true;
        }
    }

    void awaitDispatch() {
        dispatchAwaited = true;
    }

    /** Called just before the container's {@code complete()}. Returns false if the response must be aborted. */
    boolean complete() {
        synchronized (this) {
            completeCalled = true;
            if (inDispatch) {
                return true;
            }
        }
        try {
            body.ending().finish();
        } catch (IOException e) {
            Services.clientLeft(e);
        }
        return !body.isBroken();
    }

    boolean isFramed() {
        return body.framed() != null;
    }

    void afterLastFrame(Runnable completion) {
        FramedBody framed = body.framed();
        if (framed == null) {
            completion.run();
        } else {
            framed.complete(completion);
        }
    }

    /** The container is done with the response, and is about to recycle it. */
    void completed() {
        // A container that cannot dispatch, as into an application that has stopped, answers with an error itself.
        if (dispatchAwaited && body.isHeld() && response.getStatus() < 400) {
            warnUnmapped();
        }
        body.ending().abandon();
        upload.abandon();
    }
}
