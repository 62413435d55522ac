package dev.sporf.prover.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.prover.RequestHead;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PublicAddressTest {
    @ParameterizedTest(name = "{1} among {0}")
    @CsvSource(delimiter = '|', textBlock = """
            https://a.example https://b.example           | b.example:443     | https://b.example
            https://a.example https://b.example           | B.Example         | https://b.example
            https://a.example https://b.example           | c.example         | https://a.example
            https://a.example:8443 https://b.example:8443 | b.example         | https://b.example:8443
            https://b.example:8443 https://b.example      | b.example:443     | https://b.example
            https://b.example:8443 https://b.example      | b.example         | https://b.example
            https://b.example https://b.example:8443      | b.example:8443    | https://b.example:8443
            https://b.example http://b.example            | B.example:80      | http://b.example
            http://b.example https://b.example            | b.example:443     | https://b.example
            http://[0:0:0:0:0:0:0:1]:81                   | any               | http://[::1]:81
            http://a.example http://[2001:DB8::1]         | [2001:db8:0:0::1] | http://[2001:db8::1]
                                                          | [0:0:0:0:0:0:0:1] | http://[::1]
                                                          | [nonsense         | http://[nonsense
            """)
    void aRequestGetsTheOriginThatItsHostNames(String origins, String host, String expected) {
        PublicAddress address =
                PublicAddress.parse(origins == null ? List.of() : List.of(origins.split(" ")), null, "");
        RequestHead request = new RequestHead("GET", "http", host, "/", null, name -> null);

        assertThat(address.host(request).origin()).isEqualTo(expected);
    }
}
