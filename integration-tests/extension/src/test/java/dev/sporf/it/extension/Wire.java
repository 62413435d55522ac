package dev.sporf.it.extension;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.MetaData;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpStream;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;

/** What lies between the filter and the browser. It records requests, and can change them and their answers. Thread-safe. */
final class Wire extends Handler.Wrapper {
    static final String FOLLOW_UP = "POST /.well-known/sporf/proofs";

    record Answer(int status, HttpFields headers, String body) {
        Answer withStatus(int other) {
            return new Answer(other, headers, body);
        }

        Answer with(String name, String value) {
            return new Answer(status, HttpFields.build(headers).put(name, value), body);
        }

        Answer plus(String name, String value) {
            return new Answer(status, HttpFields.build(headers).add(name, value), body);
        }

        Answer replaceInFields(String old, String replacement) {
            HttpFields.Mutable changed = HttpFields.build();
            headers.forEach(
                    field -> changed.add(field.getName(), field.getValue().replace(old, replacement)));
            return new Answer(status, changed, body);
        }

        Answer replace(String old, String replacement) {
            return new Answer(status, headers, body.replace(old, replacement));
        }

        Answer withoutProof() {
            HttpFields.Mutable rest = HttpFields.build(headers);
            List.of("Sporf-Proof", "X-Attest-URL", "Signature", "Signature-Input", "Sporf-Digest")
                    .forEach(rest::remove);
            return new Answer(status, rest, body);
        }
    }

    /** A request, with what becomes of each chunk of its body. */
    record Question(HttpFields headers, UnaryOperator<String> body) {
        Question with(String name, String value) {
            return new Question(HttpFields.build(headers).put(name, value), body);
        }

        Question without(String name) {
            return new Question(HttpFields.build(headers).remove(name), body);
        }

        Question replace(String old, String replacement) {
            return new Question(headers, chunk -> chunk.replace(old, replacement));
        }
    }

    /** Each as its method and path, followed by " with nonce" if it had one. */
    final Queue<String> requests = new ConcurrentLinkedQueue<>();

    final Queue<String> notModified = new ConcurrentLinkedQueue<>();

    private final Map<String, UnaryOperator<Answer>> edits = new ConcurrentHashMap<>();
    private final Map<String, UnaryOperator<Question>> requestEdits = new ConcurrentHashMap<>();
    private volatile UnaryOperator<String> frameEdit = UnaryOperator.identity();
    private final Map<String, byte[]> published = new ConcurrentHashMap<>();
    private volatile CompletableFuture<Void> followUps = CompletableFuture.completedFuture(null);

    Wire(Handler application) {
        super(application);
    }

    void edit(String path, UnaryOperator<Answer> edit) {
        edits.put(path, edit);
    }

    void editRequest(String path, UnaryOperator<Question> edit) {
        requestEdits.put(path, edit);
    }

    /** Changes each write of the {@link Ticker}'s body from now on. */
    void editFrames(UnaryOperator<String> edit) {
        frameEdit = edit;
    }

    /** Answers a path in the server's place. */
    void publish(String path, byte[] body) {
        published.put(path, body);
    }

    /** Keeps follow-up requests from the server until the result is completed. */
    CompletableFuture<Void> holdFollowUps() {
        followUps = new CompletableFuture<>();
        return followUps;
    }

    void reset() {
        followUps.complete(null);
        edits.clear();
        frameEdit = UnaryOperator.identity();
        requestEdits.clear();
        requests.clear();
        notModified.clear();
    }

    long count(String start) {
        return requests.stream().filter(request -> request.startsWith(start)).count();
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws Exception {
        String path = request.getHttpURI().getPath();
        String line = request.getMethod() + " " + path;
        requests.add(line + (request.getHeaders().contains("Sporf-Nonce") ? " with nonce" : ""));
        if (line.equals(FOLLOW_UP)) {
            followUps.join();
        }
        if (published.containsKey(path)) {
            response.write(true, ByteBuffer.wrap(published.get(path)), callback);
            return true;
        }
        Request.addCompletionListener(request, failure -> {
            if (response.getStatus() == 304) {
                notModified.add(path);
            }
        });
        if (path.equals("/ticker")) {
            editFramesOf(request);
        }
        UnaryOperator<Answer> edit = edits.get(path);
        Request passed = requestEdits.containsKey(path) ? edited(request, requestEdits.get(path)) : request;
        return super.handle(passed, edit == null ? response : new Edited(passed, response, edit), callback);
    }

    private void editFramesOf(Request request) {
        request.addHttpStreamWrapper(stream -> new HttpStream.Wrapper(stream) {
            @Override
            public void send(
                    MetaData.Request asked, MetaData.Response head, boolean last, ByteBuffer content, Callback sent) {
                String frames = content == null ? "" : UTF_8.decode(content).toString();
                super.send(asked, head, last, UTF_8.encode(frameEdit.apply(frames)), sent);
            }
        });
    }

    private static Request edited(Request request, UnaryOperator<Question> edit) {
        Question question = edit.apply(new Question(request.getHeaders(), UnaryOperator.identity()));
        // The filter hashes a body from the stream, below any request's wrapper.
        request.addHttpStreamWrapper(stream -> new HttpStream.Wrapper(stream) {
            @Override
            public Content.Chunk read() {
                Content.Chunk chunk = super.read();
                if (chunk == null || !chunk.hasRemaining()) {
                    return chunk;
                }
                String text = UTF_8.decode(chunk.getByteBuffer()).toString();
                chunk.release();
                return Content.Chunk.from(UTF_8.encode(question.body().apply(text)), chunk.isLast());
            }
        });
        return new Request.Wrapper(request) {
            @Override
            public HttpFields getHeaders() {
                return question.headers();
            }
        };
    }

    private static final class Edited extends Response.Wrapper {
        private final ByteArrayOutputStream held = new ByteArrayOutputStream();
        private final UnaryOperator<Answer> edit;

        Edited(Request request, Response response, UnaryOperator<Answer> edit) {
            super(request, response);
            this.edit = edit;
        }

        @Override
        public void write(boolean last, ByteBuffer content, Callback callback) {
            if (content != null) {
                held.writeBytes(BufferUtil.toArray(content));
                content.position(content.limit());
            }
            if (!last) {
                callback.succeeded();
                return;
            }
            Answer answer = edit.apply(
                    new Answer(getStatus(), HttpFields.build(getHeaders()).asImmutable(), held.toString(UTF_8)));
            byte[] body = answer.body().getBytes(UTF_8);
            // Jetty gives 0 for a status that nobody has set, and refuses to be given it.
            if (answer.status() != getStatus()) {
                setStatus(answer.status());
            }
            getHeaders().clear();
            // Date and Server outlast clear().
            answer.headers().forEach(field -> {
                if (!getHeaders().contains(field)) {
                    getHeaders().add(field);
                }
            });
            getHeaders().put("Content-Length", body.length);
            super.write(true, ByteBuffer.wrap(body), callback);
        }
    }
}
