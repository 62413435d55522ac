package dev.sporf.attest;

import dev.sporf.attest.internal.check.Withholding;
import dev.sporf.attest.internal.exchange.FieldSyntax;
import java.util.HashMap;
import java.util.Map;

/**
 * What an evidence file shows of an exchange's fields and of its request's body. What it withholds cannot be guessed
 * from the file, and the file's verdict lists it as uncovered. Immutable.
 *
 * <pre>{@code
 * response.evidence(Disclosure.DEFAULT.withholding("X-Email").showing("X-Public-Key"));
 * }</pre>
 */
public final class Disclosure {
    /** Withholds each field whose name suggests a credential, and a request's body that seems to hold one. */
    public static final Disclosure DEFAULT = new Disclosure(Withholding.CREDENTIALS);

    private final Withholding withholding;

    private Disclosure(Withholding withholding) {
        this.withholding = withholding;
    }

    /** Shows this field, of the request or the response. The name may be in any case. */
    public Disclosure showing(String field) {
        return with(field, false);
    }

    /** Withholds this field, of the request or the response. The name may be in any case. */
    public Disclosure withholding(String field) {
        return with(field, true);
    }

    /** Shows the request's body, or if that is over 1 MiB, lets whoever has it check it. */
    public Disclosure showingRequestBody() {
        return new Disclosure(new Withholding(withholding.fields(), false));
    }

    /** Withholds the request's body, so that even someone who has it cannot check it. */
    public Disclosure withholdingRequestBody() {
        return new Disclosure(new Withholding(withholding.fields(), true));
    }

    Withholding rules() {
        return withholding;
    }

    private Disclosure with(String field, boolean isWithheld) {
        String name = FieldSyntax.lowerCase(field);
        if (!FieldSyntax.isName(name)) {
            throw new IllegalArgumentException("\"" + field + "\" is not the name of a header field");
        }
        Map<String, Boolean> fields = new HashMap<>(withholding.fields());
        fields.put(name, isWithheld);
        return new Disclosure(new Withholding(fields, withholding.body()));
    }
}
