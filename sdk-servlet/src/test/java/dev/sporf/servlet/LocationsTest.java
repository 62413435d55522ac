package dev.sporf.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocationsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "/\\evil.example",
                "/\t/evil.example",
                "https://shop.example@evil.example/",
                "/.//evil.example",
                ".//evil.example",
                "..//evil.example"
            })
    void jettyJudgesATargetThatCouldLeadElsewhere(String target) {
        assertThat(Locations.needsContainersJudgement(target, Dialect.JETTY)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/next", "//host/a", "https://other.example/@user", "/login?next=//a\\b", "sibling", "../a?b=//c"
            })
    void theFilterSignsAnOrdinaryOne(String target) {
        assertThat(Locations.needsContainersJudgement(target, Dialect.JETTY)).isFalse();
    }
}
