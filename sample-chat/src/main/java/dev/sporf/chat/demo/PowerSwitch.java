package dev.sporf.chat.demo;

import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Lets no new request in once it is off, so a proof cannot slip out while the server is stopping. Thread-safe. */
final class PowerSwitch extends Handler.Wrapper {
    private volatile boolean off;

    PowerSwitch(Handler machine) {
        super(machine);
    }

    void turnOff() {
        off = true;
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws Exception {
        if (!off) {
            return super.handle(request, response, callback);
        }
        request.getConnectionMetaData().getConnection().getEndPoint().close();
        callback.succeeded();
        return true;
    }
}
