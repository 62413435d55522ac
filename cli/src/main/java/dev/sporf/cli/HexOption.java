package dev.sporf.cli;

import java.util.HexFormat;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** An option's bytes, typed in hex. picocli would take a bare array for a list of values. */
record HexOption(byte[] bytes) {
    static final class Converter implements ITypeConverter<HexOption> {
        @Override
        public HexOption convert(String text) {
            try {
                return new HexOption(HexFormat.of().parseHex(text.strip().replaceFirst("^0[xX]", "")));
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException("it must be an even number of hex digits");
            }
        }
    }
}
