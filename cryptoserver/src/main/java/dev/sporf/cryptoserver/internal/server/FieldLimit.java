package dev.sporf.cryptoserver.internal.server;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import dev.sporf.cryptoserver.internal.wire.Limits;
import io.grpc.BindableService;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.ProtoMethodDescriptorSupplier;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/**
 * Counts a request's fields before it is parsed. A field of two bytes becomes an object, so a request
 * within the limit of bytes could otherwise take hundreds of megabytes to refuse. Thread-safe.
 */
final class FieldLimit implements ServerInterceptor {
    private FieldLimit() {}

    static ServerServiceDefinition on(BindableService service) {
        return ServerInterceptors.intercept(
                ServerInterceptors.useInputStreamMessages(service.bindService()), new FieldLimit());
    }

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        var schema = (ProtoMethodDescriptorSupplier) call.getMethodDescriptor().getSchemaDescriptor();
        Descriptor type = Objects.requireNonNull(schema).getMethodDescriptor().getInputType();
        return new SimpleForwardingServerCallListener<>(next.startCall(call, headers)) {
            private boolean isRefused;

            @Override
            public void onMessage(Q message) {
                if (isRefused) {
                    return;
                }
                try {
                    byte[] request = ((InputStream) message).readAllBytes();
                    count(CodedInputStream.newInstance(request), type, 0);
                    super.onMessage(call.getMethodDescriptor().parseRequest(new ByteArrayInputStream(request)));
                } catch (IOException e) {
                    refuse(e);
                } catch (StatusRuntimeException e) {
                    // The next listener makes the real parse, which refuses more, such as text that is not UTF-8.
                    if (!(e.getCause() instanceof InvalidProtocolBufferException malformed)) {
                        throw e;
                    }
                    refuse(malformed);
                }
            }

            private void refuse(IOException cause) {
                isRefused = true;
                call.close(Status.INVALID_ARGUMENT.withDescription(cause.getMessage()), new Metadata());
            }

            @Override
            public void onHalfClose() {
                if (!isRefused) {
                    super.onHalfClose();
                }
            }
        };
    }

    /** Returns {@code before} plus the fields of one message. No type holds itself, so the schema bounds the depth. */
    private static int count(CodedInputStream in, Descriptor type, int before) throws IOException {
        int fields = before;
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            if (++fields > Limits.REQUEST_FIELDS) {
                throw new IOException("a request has at most " + Limits.REQUEST_FIELDS + " fields");
            }
            FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
            int wireType = WireFormat.getTagWireType(tag);
            if (wireType == WireFormat.WIRETYPE_START_GROUP || wireType == WireFormat.WIRETYPE_END_GROUP) {
                throw new IOException("a request has no groups");
            }
            if (wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED
                    && field != null
                    && field.getType() == FieldDescriptor.Type.MESSAGE) {
                int outer = in.pushLimit(in.readRawVarint32());
                fields = count(in, field.getMessageType(), fields);
                in.popLimit(outer);
            } else {
                in.skipField(tag);
            }
        }
        return fields;
    }
}
