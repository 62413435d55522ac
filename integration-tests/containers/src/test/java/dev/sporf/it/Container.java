package dev.sporf.it;

import jakarta.servlet.ServletContainerInitializer;
import java.nio.file.Path;
import java.util.Map;

/** A running servlet container on loopback, with one application. The build chooses which. */
interface Container {
    String NAME = System.getProperty("sporf.container", "jetty");

    /**
     * An application that is set up in code, and whose files the container's default servlet serves.
     *
     * @param errorPages paths by status
     */
    record Application(
            String contextPath,
            Path files,
            Map<Integer, String> errorPages,
            boolean gzip,
            ServletContainerInitializer initializer) {}

    int port();

    /** Stops the application and leaves the container running. */
    void undeploy() throws Exception;

    void stop() throws Exception;

    static boolean isJetty() {
        return NAME.equals("jetty");
    }

    static boolean hasServlet61() {
        return NAME.equals("tomcat11");
    }

    static Container start(Application application, Path scratch) throws Exception {
        return isJetty() ? JettyContainer.start(application) : TomcatContainer.start(application, scratch);
    }

    static Container deploy(Path war, String contextPath, Path scratch) throws Exception {
        return isJetty()
                ? JettyContainer.deploy(war, contextPath, scratch)
                : TomcatContainer.deploy(war, contextPath, scratch);
    }
}
