package dev.sporf.attest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedirectsTest {
    private static String follow(String... locations) throws IOException {
        HttpRequest request =
                HttpRequest.newBuilder(URI.create("https://shop.example/a/b?q")).build();
        HttpHeaders headers = HttpHeaders.of(Map.of("location", List.of(locations)), (name, value) -> true);
        return Redirects.next(request, 302, headers).uri().toString();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            /a b;                       https://shop.example/a%20b
            c d?e f#g h;                https://shop.example/a/c%20d?e%20f#g%20h
            /caf\u00c3\u00a9;           https://shop.example/caf%C3%A9
            /[x]|{y}?z[]=|;             https://shop.example/%5Bx%5D%7C%7By%7D?z[]=%7C
            /100%?a=%41;                https://shop.example/100%25?a=%41
            ?r;                         https://shop.example/a/b?r
            '#top';                     https://shop.example/a/b?q#top
            '';                         https://shop.example/a/b?q
            ../../../c/.;               https://shop.example/c/
            c//d/../e;                  https://shop.example/a/c//e
            \\c\\d;                     https://shop.example/c/d
            //other.example;            https://other.example
            https://[::1]:8443/x y;     https://[::1]:8443/x%20y
            """)
    void resolvesALocationAsABrowserDoes(String location, String target) throws IOException {
        assertThat(follow(location)).isEqualTo(target);
    }

    @Test
    void refusesWhatIsAmbiguousOrNotOnTheWeb() throws IOException {
        assertThat(follow("/c", "/c")).endsWith("/c");
        assertThatThrownBy(() -> follow("/c", "/d")).hasMessageContaining("more than one Location");
        assertThatThrownBy(() -> follow("https://a b/")).hasMessageContaining("not to a web URL");
        assertThatThrownBy(() -> follow("http://shop.example/")).hasMessageContaining("from https");
    }
}
