package dev.sporf.prover.internal.tpm;

import dev.sporf.fuzz.Parser;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;

/** Reaches the framing of a TPM's responses, without a TPM. */
public final class TpmFrames {
    private TpmFrames() {}

    public static Parser parser() {
        return new Parser(
                "TPM response", List.of(HexFormat.of().parseHex("80010000001000000000000401020304")), input -> {
                    InputStream in = new ByteArrayInputStream(input);
                    byte[] frame = TpmTransport.readResponse(
                            (buffer, offset, length) -> in.read(buffer, offset, Math.min(length, 7)));
                    Parser.check(
                            frame.length >= TpmTransport.HEADER_LENGTH
                                    && ByteBuffer.wrap(frame).getInt(2) == frame.length,
                            "it has another length than it states");
                    return "";
                });
    }
}
