package dev.sporf.it;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.Wrapper;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.servlets.DefaultServlet;
import org.apache.catalina.startup.Tomcat;
import org.apache.catalina.valves.ErrorReportValve;
import org.apache.coyote.http2.Http2Protocol;
import org.apache.tomcat.util.descriptor.web.ErrorPage;
import org.apache.tomcat.util.scan.StandardJarScanner;

final class TomcatContainer implements Container {
    /** Kept, since the logging framework holds its loggers weakly. Many cases throw on purpose. */
    private static final Logger LOG = Logger.getLogger("org.apache");

    private final Tomcat tomcat = new Tomcat();
    private final Connector connector = new Connector();

    private TomcatContainer(Path scratch, boolean gzip) throws Exception {
        LOG.setLevel(Level.OFF);
        Path base = Files.createTempDirectory(scratch, "tomcat");
        Files.createDirectory(base.resolve("webapps"));
        // Tomcat would otherwise keep the first base as the home of every later instance.
        System.setProperty("catalina.home", base.toString());
        tomcat.setBaseDir(base.toString());
        connector.setPort(0);
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("maxThreads", "16");
        connector.setProperty("minSpareThreads", "16");
        connector.setProperty("acceptCount", "1000");
        connector.setProperty("compression", gzip ? "force" : "off");
        connector.addUpgradeProtocol(new Http2Protocol());
        tomcat.setConnector(connector);
        ErrorReportValve errors = new ErrorReportValve();
        errors.setShowReport(false);
        tomcat.getHost().getPipeline().addValve(errors);
    }

    static Container start(Application application, Path scratch) throws Exception {
        TomcatContainer container = new TomcatContainer(scratch, application.gzip());
        Context context = container.tomcat.addContext(
                application.contextPath(), application.files().toString());
        Tomcat.addDefaultMimeTypeMappings(context);
        Wrapper files = Tomcat.addServlet(context, "default", new DefaultServlet());
        files.setAsyncSupported(true);
        files.addMapping("/");
        application.errorPages().forEach((status, path) -> {
            ErrorPage page = new ErrorPage();
            page.setErrorCode(status);
            page.setLocation(path);
            context.addErrorPage(page);
        });
        context.addServletContainerInitializer(application.initializer(), null);
        return container.run(context);
    }

    static Container deploy(Path war, String contextPath, Path scratch) throws Exception {
        // The JSP compiler keeps an exception in a static field, and with it each class on the stack of its first use.
        Class.forName("org.eclipse.jdt.internal.compiler.lookup.ReferenceBinding");
        TomcatContainer container = new TomcatContainer(scratch, false);
        StandardContext context = (StandardContext) container.tomcat.addWebapp(contextPath, war.toString());
        ((StandardJarScanner) context.getJarScanner()).setScanClassPath(false);
        return container.run(context);
    }

    private Container run(Context context) throws Exception {
        // Tomcat must not clean up after the filter, or a leak would not show.
        StandardContext standard = (StandardContext) context;
        standard.setClearReferencesThreadLocals(false);
        standard.setRenewThreadsWhenStoppingContext(false);
        tomcat.start();
        if (!context.getState().isAvailable()) {
            stop();
            throw new IllegalStateException("the application did not start");
        }
        return this;
    }

    @Override
    public int port() {
        return connector.getLocalPort();
    }

    @Override
    public void undeploy() {
        tomcat.getHost().removeChild(tomcat.getHost().findChildren()[0]);
    }

    @Override
    public void stop() throws Exception {
        tomcat.stop();
        tomcat.destroy();
    }
}
