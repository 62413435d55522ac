package dev.sporf.it;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.eclipse.jetty.ee10.servlet.DefaultServlet;
import org.eclipse.jetty.ee10.servlet.ErrorPageErrorHandler;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.webapp.WebAppContext;
import org.eclipse.jetty.http2.server.HTTP2CServerConnectionFactory;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.gzip.GzipHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

final class JettyContainer implements Container {
    private final Server server = new Server(new QueuedThreadPool(16, 16));
    private final ServerConnector connector;

    private JettyContainer(Handler handler) throws Exception {
        HttpConfiguration http = new HttpConfiguration();
        connector =
                new ServerConnector(server, new HttpConnectionFactory(http), new HTTP2CServerConnectionFactory(http));
        connector.setHost("127.0.0.1");
        connector.setAcceptQueueSize(1000);
        server.addConnector(connector);
        server.setHandler(handler);
        try {
            server.start();
        } catch (Exception e) {
            server.stop();
            throw e;
        }
    }

    @SuppressWarnings("removal") // GzipHandler
    static Container start(Application application) throws Exception {
        ServletContextHandler context = new ServletContextHandler(ServletContextHandler.SESSIONS);
        context.setContextPath(application.contextPath().isEmpty() ? "/" : application.contextPath());
        context.setBaseResourceAsPath(application.files());
        context.addServlet(DefaultServlet.class, "/").setAsyncSupported(true);
        ErrorPageErrorHandler errors = new ErrorPageErrorHandler();
        errors.setShowStacks(false);
        application.errorPages().forEach(errors::addErrorPage);
        context.setErrorHandler(errors);
        context.addServletContainerInitializer(application.initializer());
        if (!application.gzip()) {
            return new JettyContainer(context);
        }
        GzipHandler gzip = new GzipHandler(context);
        gzip.setInflateBufferSize(4096);
        return new JettyContainer(gzip);
    }

    static Container deploy(Path war, String contextPath, Path scratch) throws Exception {
        WebAppContext context = new WebAppContext(war.toString(), contextPath);
        context.setTempDirectory(Files.createTempDirectory(scratch, "jetty").toFile());
        context.setThrowUnavailableOnStartupException(true);
        return new JettyContainer(new Handler.Sequence(true, List.of(context)));
    }

    @Override
    public int port() {
        return connector.getLocalPort();
    }

    @Override
    public void undeploy() throws Exception {
        Handler.Sequence handlers = (Handler.Sequence) server.getHandler();
        Handler context = handlers.getHandlers().get(0);
        context.stop();
        handlers.removeHandler(context);
        context.destroy();
        // An idle connection keeps the context that it served last.
        connector.getConnectedEndPoints().forEach(EndPoint::close);
    }

    @Override
    public void stop() throws Exception {
        server.stop();
    }
}
