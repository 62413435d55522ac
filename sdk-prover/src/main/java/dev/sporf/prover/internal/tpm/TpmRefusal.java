package dev.sporf.prover.internal.tpm;

import java.io.IOException;
import java.util.Objects;
import tss.TpmHelpers;
import tss.tpm.TPM_CC;
import tss.tpm.TPM_RC;

/** A TPM's error code. The connection is still good. The message follows the words "the TPM". */
final class TpmRefusal extends IOException {
    private static final long serialVersionUID = 1;

    private final int code;

    TpmRefusal(int command, int code) {
        super("answered TPM2_%s with %s (0x%X)%s"
                .formatted(TPM_CC.fromInt(command).name(), name(code), code, advice(name(code))));
        this.code = code;
    }

    boolean is(TPM_RC... candidates) {
        for (TPM_RC candidate : candidates) {
            if (candidate.equals(TpmHelpers.fromRawResponse(code))) {
                return true;
            }
        }
        return false;
    }

    private static String name(int code) {
        TPM_RC known = TpmHelpers.fromRawResponse(code);
        return Objects.requireNonNullElse(known == null ? null : known.name(), "an unknown code");
    }

    private static String advice(String name) {
        return switch (name) {
            case "INITIALIZE" -> ": it has not been started up (swtpm needs --flags not-need-init,startup-clear)";
            case "BAD_AUTH", "AUTH_FAIL" -> ": Sporf needs an endorsement hierarchy that has no password";
            case "HIERARCHY" -> ": its endorsement hierarchy is turned off";
            default -> "";
        };
    }
}
