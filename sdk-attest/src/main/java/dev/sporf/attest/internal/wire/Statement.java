package dev.sporf.attest.internal.wire;

import dev.sporf.internal.codec.ByteWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What one quote vouches for. Its hash is the quote's qualifying data. */
public sealed interface Statement {
    String LABEL = "sporf/epoch";

    Role role();

    Run run();

    long sequence();

    /** Milliseconds since 1970. The quote was made no earlier. */
    long time();

    byte[] toBytes();

    /** A web server's statement. {@code clock} is the id of the time epoch, or null if the time is the node's own. */
    record Web(Run run, long sequence, long time, @Nullable Id clock, TreeHead keys, TreeHead responses, TreeHead files)
            implements Statement {
        @Override
        public Role role() {
            return Role.WEB;
        }

        @Override
        public byte[] toBytes() {
            ByteWriter out = begin(this).bytes(clock == null ? new byte[Bytes.HASH_LENGTH] : clock.bytes());
            keys.write(out);
            responses.write(out);
            files.write(out);
            return out.toBytes();
        }
    }

    /** A time server's statement. Its clock was read after each of the nonces had arrived. */
    record Time(Run run, long sequence, long time, TreeHead nonces) implements Statement {
        @Override
        public Role role() {
            return Role.TIME;
        }

        @Override
        public byte[] toBytes() {
            ByteWriter out = begin(this);
            nonces.write(out);
            return out.toBytes();
        }
    }

    static Statement parse(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, "the statement");
        in.header(LABEL);
        int role = in.u8();
        Run run = Run.read(in);
        long sequence = in.u64();
        long time = in.u64();
        Statement statement;
        if (role == Role.WEB.code) {
            byte[] clock = in.bytes(Bytes.HASH_LENGTH);
            Id clockId = Arrays.equals(clock, new byte[clock.length]) ? null : Id.of(clock);
            statement = new Web(run, sequence, time, clockId, TreeHead.read(in), TreeHead.read(in), TreeHead.read(in));
        } else if (role == Role.TIME.code) {
            statement = new Time(run, sequence, time, TreeHead.read(in));
        } else {
            throw in.fault("has the unknown role " + role);
        }
        in.end();
        return statement;
    }

    private static ByteWriter begin(Statement statement) {
        ByteWriter out = new ByteWriter().header(LABEL).u8(statement.role().code);
        statement.run().write(out);
        return out.u64(statement.sequence()).u64(statement.time());
    }
}
