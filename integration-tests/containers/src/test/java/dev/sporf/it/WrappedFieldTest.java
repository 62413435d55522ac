package dev.sporf.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class WrappedFieldTest extends Sites {
    private static final String POLICY = "Content-Security-Policy";

    /** RFC 9421 would wrap two lines one by one, and so reach another signature base than ours. */
    @Test
    void aFieldThatIsNotAsciiIsSentAsOneLine() throws Exception {
        TestSite site = start(Map.of());
        Client.Fetched fetched = site.client().get(site.serve("two-lines", c -> {
            c.response().addHeader(POLICY, "default-src 'self'");
            c.response().addHeader(POLICY, "report-uri /café");
        }));

        assertThat(fetched.assertProved(Case.Proof.SIGNED).header("Signature-Input"))
                .contains("\"content-security-policy\";bs");
        assertThat(fetched.response().headers().allValues(POLICY))
                .containsExactly("default-src 'self', report-uri /café");
    }
}
