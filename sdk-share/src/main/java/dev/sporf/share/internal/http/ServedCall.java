package dev.sporf.share.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.share.internal.wire.Blocks;
import dev.sporf.share.internal.wire.Call;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Op;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;

/** One request to an origin or a provider, and the means to answer it. */
public record ServedCall(Call call, HttpServletRequest request, HttpServletResponse response) {
    private static final System.Logger LOG = System.getLogger(ServedCall.class.getName());

    /** Answers an exchange, or throws the {@link Failure} that the client should get. */
    public interface Handler {
        /** The answer to {@link Op#CHALLENGE}, which is the one call that {@link #handle} never gets. */
        byte[] challenge();

        void handle(ServedCall exchange) throws IOException;
    }

    /** Reads the call and has it handled. Only a {@link Failure}'s message reaches the client. */
    public static void serve(
            HttpServletRequest request, HttpServletResponse response, CallLimits limits, Handler handler)
            throws IOException {
        if (!request.getMethod().equals("POST")) {
            refuse(response, 405, "Objects here are fetched with: sporf share get");
            return;
        }
        try (CallLimits.Visit visit = limits.enter(request.getRemoteAddr())) {
            answer(request, response, request.getInputStream().readNBytes(Call.MAX_BYTES + 1), visit, handler);
        } catch (Failure tooMany) {
            if (response.isCommitted()) {
                throw tooMany;
            }
            refuse(response, tooMany.code.status, tooMany.getMessage());
        }
    }

    private static void answer(
            HttpServletRequest request,
            HttpServletResponse response,
            byte[] body,
            CallLimits.Visit visit,
            Handler handler)
            throws IOException {
        try {
            if (body.length > Call.MAX_BYTES) {
                throw Failure.Code.MALFORMED.because("a call has at most " + Call.MAX_BYTES + " bytes");
            }
            ServedCall exchange = new ServedCall(Call.parse(body), request, response);
            visit.admit(exchange.call.op());
            if (exchange.call.op() == Op.CHALLENGE) {
                exchange.reply(exchange.call.arguments().end(handler.challenge()));
            } else {
                handler.handle(exchange);
            }
        } catch (IOException | RuntimeException e) {
            if (response.isCommitted()) {
                throw e;
            }
            if (e instanceof Failure failure) {
                visit.refused(failure);
                refuse(response, failure.code.status, failure.getMessage());
            } else {
                LOG.log(System.Logger.Level.WARNING, "cannot answer a call", e);
                refuse(response, 500, "the server failed; its log has the cause");
            }
        }
    }

    public void reply(byte[] answer) throws IOException {
        replyInPieces(answer.length).accept(answer, answer.length);
    }

    /** Starts an answer of {@code length} bytes. */
    public Blocks.Sink replyInPieces(int length) throws IOException {
        response.setContentType(CallSender.CONTENT_TYPE);
        response.setContentLength(length);
        OutputStream out = response.getOutputStream();
        return (piece, count) -> out.write(piece, 0, count);
    }

    private static void refuse(HttpServletResponse response, int status, String reason) throws IOException {
        response.reset();
        response.setStatus(status);
        if (status == 401) {
            response.setHeader("WWW-Authenticate", "Sporf-Share");
        } else if (status == 405) {
            response.setHeader("Allow", "POST");
        }
        response.setContentType("text/plain; charset=utf-8");
        response.setHeader("X-Content-Type-Options", "nosniff");
        response.getOutputStream().write((reason + "\n").getBytes(UTF_8));
    }
}
