package dev.sporf.prover.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CachingTest {
    @ParameterizedTest(name = "{0} and {1}")
    @CsvSource(delimiter = '|', textBlock = """
            public                       |                         | true
            max-age=5,PUBLIC             | accept-encoding         | true
                                         |                         | false
            max-age=5                    |                         | false
            public, private              |                         | false
            no-cache="a, public, b"      |                         | false
            x-public                     |                         | false
            public                       | Accept-Encoding, Cookie | false
            public                       | *                       | false
            """)
    void onlyAResponseThatIsTheSameForAllIsPublic(String cacheControl, String vary, boolean expected) {
        assertThat(Caching.isPublic(cacheControl, vary)).isEqualTo(expected);
    }
}
