package dev.sporf.it;

/** Something that an application does, and the proof that its response should get. */
record Case(String name, Proof proof, String method, Handler handler) {
    enum Proof {
        SIGNED,
        FOLLOW_UP,
        STATIC,
        NONE
    }

    interface Handler {
        void handle(Call call) throws Exception;
    }

    static Case signed(String name, Handler handler) {
        return new Case(name, Proof.SIGNED, "GET", handler);
    }

    static Case followUp(String name, Handler handler) {
        return new Case(name, Proof.FOLLOW_UP, "GET", handler);
    }

    static Case unproved(String name, Handler handler) {
        return new Case(name, Proof.NONE, "GET", handler);
    }

    Case by(String otherMethod) {
        return new Case(name, proof, otherMethod, handler);
    }

    @Override
    public String toString() {
        return name;
    }
}
