package dev.sporf.it;

import static dev.sporf.it.Rejections.assertRejected;
import static java.net.http.HttpClient.Version.HTTP_1_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.ServerEvent;
import dev.sporf.attest.VerifiedStream;
import dev.sporf.servlet.SporfFilter;
import jakarta.servlet.ServletRegistration;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.support.StaticWebApplicationContext;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** Spring MVC's {@link SseEmitter}, which writes from any thread and ends in a dispatch. */
class SpringEmitterTest {
    private static final Queue<SseEmitter> FEEDS = new ConcurrentLinkedQueue<>();

    private static TestSite site;

    @RestController
    static class Feeds {
        @GetMapping("/feed")
        SseEmitter feed() throws IOException {
            SseEmitter feed = new SseEmitter(0L);
            feed.send("first");
            FEEDS.add(feed);
            return feed;
        }
    }

    @BeforeAll
    static void start(@TempDir Path scratch) throws Exception {
        site = new TestSite(scratch, Map.of(), false, (context, settings) -> {
            StaticWebApplicationContext beans = new StaticWebApplicationContext();
            beans.registerSingleton("feeds", Feeds.class);
            ServletRegistration.Dynamic spring = context.addServlet("spring", new DispatcherServlet(beans));
            spring.setAsyncSupported(true);
            spring.setLoadOnStartup(1);
            spring.addMapping("/spring/*");
            return SporfFilter.register(context, settings);
        });
    }

    @AfterAll
    static void stop() throws Exception {
        site.stop();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anEmitterIsVerifiedEventByEventAndOnlyItsOwnEndIsOne(boolean fails) throws Exception {
        try (VerifiedStream stream =
                Streams.client(site, HTTP_1_1).stream(Streams.get(site.url("/spring/feed")), Level.SIGNED)) {
            assertThat(stream.nextEvent().orElseThrow().data()).isEqualTo("first");
            SseEmitter feed = FEEDS.remove();
            feed.send("second");
            ServerEvent second = stream.nextEvent().orElseThrow();
            assertThat(second.data()).isEqualTo("second");
            assertThat(second.awaitAttested().level()).isEqualTo(Level.ATTESTED);

            if (fails) {
                feed.completeWithError(new IllegalArgumentException("on purpose"));
                assertRejected(Cause.CUT_OFF, stream::nextEvent);
            } else {
                feed.complete();
                assertThat(stream.nextEvent()).isEmpty();
            }
        }
    }
}
