package dev.sporf.cryptoserver.internal.server;

import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerMethodDefinition;
import io.grpc.Status;
import io.grpc.StatusException;
import java.io.ByteArrayInputStream;

/** Stands in for gRPC's transport, so that a call runs on this thread and what a handler throws reaches the fuzzer. */
final class DirectCall<Q, A> extends ServerCall<Q, A> {
    private final MethodDescriptor<Q, A> method;
    private Status status = Status.UNKNOWN.withDescription("the call was not answered");

    private DirectCall(MethodDescriptor<Q, A> method) {
        this.method = method;
    }

    /** Returns if the request is answered or reaches the closed queue, and throws a refusal that the format allows. */
    static <Q, A> void make(ServerMethodDefinition<Q, A> method, Rights caller, byte[] request) throws StatusException {
        DirectCall<Q, A> call = new DirectCall<>(method.getMethodDescriptor());
        Context.current().withValue(Gate.CALLER, caller).run(() -> {
            Listener<Q> listener = method.getServerCallHandler().startCall(call, new Metadata());
            listener.onMessage(call.method.parseRequest(new ByteArrayInputStream(request)));
            listener.onHalfClose();
        });
        switch (call.status.getCode()) {
            case OK, UNAVAILABLE -> {}
            case INVALID_ARGUMENT, PERMISSION_DENIED -> throw call.status.asException();
            default -> throw call.status.asRuntimeException();
        }
    }

    @Override
    public void close(Status ending, Metadata trailers) {
        status = ending;
    }

    @Override
    public MethodDescriptor<Q, A> getMethodDescriptor() {
        return method;
    }

    @Override
    public boolean isCancelled() {
        return false;
    }

    @Override
    public void request(int messages) {}

    @Override
    public void sendHeaders(Metadata headers) {}

    @Override
    public void sendMessage(A reply) {}
}
