package dev.sporf.cryptoserver.internal.server;

import static dev.sporf.cryptoserver.internal.server.SettingsFile.elements;
import static dev.sporf.cryptoserver.internal.server.SettingsFile.members;
import static dev.sporf.cryptoserver.internal.server.SettingsFile.text;

import dev.sporf.internal.codec.Json;
import dev.sporf.internal.format.Head;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What {@code access.json} allows one client. Each check throws PERMISSION_DENIED, in the same words
 * for a key that does not exist as for one that is not granted.
 *
 * @param operations those that use none of the server's keys
 */
record Rights(String client, Set<String> operations, Map<String, Grant> keys) {
    static final String FILE = "access.json";

    static final String MODEXP = "modexp";
    static final String RSA = "rsa";
    static final String SIGN = "sign";
    static final String HEADS = "heads";
    static final String MERGE = "merge";

    private static final String RESERVED = "sporf/";

    record Grant(Set<String> operations, List<String> contexts) {
        /** No pattern reaches a reserved context: that must be named in full. */
        boolean covers(String context) {
            return contexts.stream()
                    .anyMatch(pattern -> pattern.endsWith("*")
                            ? !context.startsWith(RESERVED) && context.startsWith(stem(pattern))
                            : context.equals(pattern));
        }
    }

    /** Returns each client's rights, under its name. */
    static Map<String, Rights> read(Path directory, Config config) throws IOException {
        return SettingsFile.read(directory.resolve(FILE), root -> {
            root.only("version", "clients");
            Map<String, Rights> clients = new HashMap<>();
            members(root, "clients").forEach((name, json) -> clients.put(name, client(name, json, config)));
            return clients;
        });
    }

    private static Rights client(String name, Json json, Config config) {
        json.only("operations", "keys");
        Map<String, Grant> keys = new HashMap<>();
        members(json, "keys").forEach((key, grant) -> {
            Config.KeyEntry entry = config.keys().get(key);
            grant.require(entry != null, "is not a key in " + Config.FILE);
            keys.put(key, entry != null && entry.isForBatches() ? batchGrant(grant) : rawGrant(grant));
        });
        return new Rights(name, operations(json, MODEXP, RSA), keys);
    }

    private static Grant batchGrant(Json json) {
        json.only("operations", "contexts");
        List<String> contexts = json.get("contexts").list(Rights::pattern);
        json.get("contexts").require(!contexts.isEmpty(), "must name a context, since the key is for batches");
        return new Grant(operations(json, HEADS, MERGE), contexts);
    }

    private static Grant rawGrant(Json json) {
        json.only("operations");
        return new Grant(operations(json, SIGN, RSA), List.of());
    }

    private static String pattern(Json json) {
        String pattern = json.convert(text(json), context -> {
            Head.checkContext(context);
            return context;
        });
        json.require(!stem(pattern).contains("*"), "may have * only at its end");
        json.require(!(pattern.startsWith(RESERVED) && pattern.endsWith("*")), "must name a reserved context in full");
        return pattern;
    }

    private static String stem(String pattern) {
        return pattern.substring(0, pattern.length() - 1);
    }

    private static Set<String> operations(Json json, String... choices) {
        return Set.copyOf(elements(json, "operations", each -> each.oneOf(choices)));
    }

    void check(String operation) {
        if (!operations.contains(operation)) {
            throw denied("use the operation " + operation);
        }
    }

    /** Any grant of a key shows its public half. */
    Grant checkKey(String key) {
        Grant grant = keys.get(key);
        if (grant == null) {
            throw denied("use the key " + shorten(key));
        }
        return grant;
    }

    void check(String operation, String key) {
        if (!checkKey(key).operations.contains(operation)) {
            throw denied("use the operation " + operation + " with the key " + key);
        }
    }

    void checkContext(String key, String context) {
        if (!checkKey(key).covers(context)) {
            throw denied("sign in the context " + context + " with the key " + key);
        }
    }

    private StatusRuntimeException denied(String what) {
        return Status.PERMISSION_DENIED
                .withDescription("the client " + client + " may not " + what)
                .asRuntimeException();
    }

    /** A description travels in a header, which is small. */
    private static String shorten(String name) {
        return name.length() <= 100 ? name : name.substring(0, 100) + "...";
    }
}
