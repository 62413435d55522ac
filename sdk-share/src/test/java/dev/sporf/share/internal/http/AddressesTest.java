package dev.sporf.share.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressesTest {
    @ParameterizedTest
    @CsvSource({"192.0.2.7, c0000207", "2001:db8:1:2::7, 20010db80001", "[2001:db8:1:3::7], 20010db80001"})
    void anAddressNamesItsNetwork(String text, String network) {
        assertThat(Addresses.parse(text).map(Addresses::network)).contains(network);
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "[localhost]", "999.1.1.1", "192.0.2", "cafe", "a:b", "[", ""})
    void otherTextIsNoAddress(String text) {
        assertThat(Addresses.parse(text)).isEmpty();
    }
}
