package dev.sporf.attest.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.internal.wire.Id;
import dev.sporf.internal.hash.BytesKey;
import java.lang.reflect.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ByteValuesTest {
    /** This is what HashMap asks of a key's class before it orders the keys that collide. */
    @ParameterizedTest
    @ValueSource(classes = {BytesKey.class, Digest.class, Id.class})
    void eachKindDeclaresItselfComparable(Class<?> kind) {
        assertThat(kind.getGenericInterfaces())
                .extracting(Type::getTypeName)
                .contains("java.lang.Comparable<" + kind.getName() + ">");
    }

    @Test
    void equalValuesHaveTheSameKindAndTheSameBytes() {
        Object digest = Digest.of(new byte[] {1});
        assertThat(digest)
                .isEqualTo(Digest.of(new byte[] {1}))
                .isNotEqualTo(Digest.of(new byte[] {2}))
                .isNotEqualTo(Id.of(new byte[] {1}));
    }
}
