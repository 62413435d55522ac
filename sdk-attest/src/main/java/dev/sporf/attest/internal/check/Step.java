package dev.sporf.attest.internal.check;

/** The steps of docs/formats/responses.md, in order. */
public enum Step {
    POLICY("the policy has not expired"),
    ORIGIN("the policy lists the origin"),
    PRESENT("the response has a proof"),
    SYNTAX("the proof is of this version, and parses"),
    ENDPOINT("its follow-up is under the policy's endpoint"),
    COMPONENTS("the status, the URL, the body and the fields are those that it names"),
    SIGNATURE("it covers all that it must, and any signature verifies"),
    CREATED("the response is fresh"),
    REQUEST("it answers this request, with its fields and its body"),
    HELD("the signing epoch is at hand"),
    KEY("that epoch lists the signing key"),
    SIGNING_EPOCH("that epoch is fresh, and its software is approved"),
    ANSWER("the server gives the follow-up proof"),
    RUN("that proof is from the same run"),
    INCLUSION("its quote covers the response"),
    EPOCH("its epoch is fresh, and its software is approved");

    /** Hears of each step as it begins. A step may begin again, once something that it lacked is at hand. */
    @FunctionalInterface
    public interface Listener {
        Listener NONE = step -> {};

        void begin(Step step);
    }

    private final String check;

    Step(String check) {
        this.check = check;
    }

    @SuppressWarnings("EnumOrdinal") // The order is the format's.
    public int number() {
        return ordinal() + 1;
    }

    public String check() {
        return check;
    }
}
