package dev.sporf.servlet.internal.upload;

import dev.sporf.prover.RequestBody;
import jakarta.servlet.http.HttpServletRequest;
import java.lang.System.Logger.Level;
import java.lang.reflect.InaccessibleObjectException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Chooses how to reach a request's body, by the class of the container's own request. Thread-safe. */
public final class Taps {
    /** Uses only the Servlet API. */
    public static final Source OTHER = StreamTap::open;

    static final String TOO_LATE = "the request's body cannot be read once its response is proved";

    /** What one kind of container offers. Each method takes the container's own request. */
    public interface Source {
        /**
         * Ends the body at once if the request plainly has none.
         *
         * @param readAhead is run, and the body failed, if some of it has passed already
         */
        Tap open(HttpServletRequest request, RequestBody body, Runnable readAhead);

        /** A header's lines as the client sent them. */
        default List<String> lines(HttpServletRequest request, String name) {
            return request.getHeader(name) == null ? List.of() : Collections.list(request.getHeaders(name));
        }
    }

    private final System.Logger log;
    /** Not a {@code ClassValue}, which would tie the application's class loader to a class of the container. */
    private final Map<Class<?>, Source> sources = new ConcurrentHashMap<>();

    public Taps(System.Logger log) {
        this.log = log;
    }

    public Source of(HttpServletRequest request) {
        Source known = sources.get(request.getClass());
        return known != null ? known : sources.computeIfAbsent(request.getClass(), this::find);
    }

    private Source find(Class<?> request) {
        try {
            for (Class<?> type = request; type != null; type = type.getSuperclass()) {
                if (type.getName().equals("org.apache.catalina.connector.RequestFacade")) {
                    return new TomcatSource(type);
                }
                if (type.getName().matches("org\\.eclipse\\.jetty\\.ee\\d+\\.servlet\\.ServletApiRequest")) {
                    return new JettySource(type);
                }
            }
        } catch (ReflectiveOperationException | InaccessibleObjectException | SecurityException e) {
            log.log(Level.WARNING, "Sporf: a form that this container parses itself cannot be proved", e);
        }
        return OTHER;
    }
}
