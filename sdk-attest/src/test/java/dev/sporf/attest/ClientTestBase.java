package dev.sporf.attest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sporf.attest.testing.LiveSite;
import dev.sporf.attest.testing.SetClock;
import java.io.IOException;
import java.net.http.HttpClient;
import java.util.concurrent.CompletionException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A site on loopback, and clients whose clock agrees with it. */
abstract class ClientTestBase {
    static final HttpClient HTTP = HttpClient.newHttpClient();

    final SetClock clock = new SetClock();
    LiveSite site;

    @BeforeEach
    void startSite() throws IOException {
        site = new LiveSite();
    }

    @AfterEach
    void stopSite() {
        site.close();
    }

    SporfClient.Builder client() throws IOException {
        return SporfClient.builder(site.policy()).httpClient(HTTP).clock(clock);
    }

    static RejectedException assertRejected(Cause cause, ThrowingCallable call) {
        Throwable thrown = catchThrowable(call);
        Throwable failure = thrown instanceof CompletionException ? thrown.getCause() : thrown;
        assertThat(failure).isInstanceOf(RejectedException.class).hasMessageStartingWith(cause + ": ");
        assertThat(((RejectedException) failure).reason()).isEqualTo(cause);
        return (RejectedException) failure;
    }
}
