package dev.sporf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.attest.internal.policy.Digest;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.internal.codec.Json;
import dev.sporf.prover.internal.software.NamedDigest;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what other tools write about files. Errors are {@link FormatException}s that name the line. */
final class DigestLists {
    static final int MAX_MEBIBYTES = 64;

    /** IMA and Keylime may put it before a digest. */
    private static final String ALGORITHM = "(?i:sha(?:1|256|384|512):)?";

    private static final Pattern GNU =
            Pattern.compile("\\\\?" + ALGORITHM + "(?<hex>\\p{XDigit}+)(?:\\h+\\*?(?<name>.*))?", Pattern.DOTALL);
    private static final Pattern BSD =
            Pattern.compile("\\\\?SHA2?-?(?:256|384|512) ?\\((?<name>.*)\\) ?= (?<hex>\\p{XDigit}+)");

    private DigestLists() {}

    /** The output of sha256sum, sha384sum or sha512sum, with or without --tag. */
    static List<NamedDigest> sums(byte[] file) {
        List<NamedDigest> files = new ArrayList<>();
        forEachLine(file, line -> {
            Matcher parts = GNU.matcher(line);
            if (!parts.matches() && !parts.usePattern(BSD).matches()) {
                throw new FormatException("not a digest in hex followed by a file's name");
            }
            String name = parts.group("name");
            files.add(new NamedDigest(name == null ? "" : name, Digest.parseFile(parts.group("hex"))));
        });
        return files;
    }

    /** A Keylime runtime policy. What it allows by path or by signature has no counterpart here, and is reported. */
    static List<NamedDigest> keylime(byte[] file, Consumer<String> warn) {
        Json root = Json.parse(file, MAX_MEBIBYTES, "the Keylime policy");
        List<NamedDigest> files = new ArrayList<>();
        int weak = 0;
        List<Json> sections = new ArrayList<>(List.of(root.get("digests")));
        root.find("keyrings").ifPresent(sections::add);
        root.find("ima-buf").ifPresent(sections::add);
        for (Json section : sections) {
            for (Map.Entry<String, Json> path : section.members().entrySet()) {
                for (Json digest : path.getValue().list(element -> element)) {
                    String hex = digest.text().replaceFirst("^" + ALGORITHM, "");
                    if (hex.matches("\\p{XDigit}{40}")) {
                        weak++;
                    } else {
                        files.add(new NamedDigest(path.getKey(), digest.convert(hex, Digest::parseFile)));
                    }
                }
            }
        }
        if (weak > 0) {
            warn.accept("left out " + weak + " SHA-1 digests; boot with ima_hash=sha256");
        }
        if (root.find("excludes")
                .filter(excludes -> !excludes.list(Json::text).isEmpty())
                .isPresent()) {
            warn.accept("\"excludes\" is not carried over: a policy approves digests, never paths");
        }
        if (root.find("verification-keys")
                .filter(keys -> !keys.text().isEmpty())
                .isPresent()) {
            warn.accept("\"verification-keys\" is not carried over: a policy approves digests, never signatures");
        }
        return files;
    }

    /** Leaves out byte order marks, blank lines and lines that start with #. */
    static void forEachLine(byte[] file, Consumer<String> reader) {
        String text = new String(file, UTF_8);
        if (text.indexOf('\0') >= 0) {
            throw new FormatException("not UTF-8 text; if it is UTF-16, save it as UTF-8");
        }
        int number = 1;
        for (Iterator<String> lines = text.lines().iterator(); lines.hasNext(); number++) {
            String line = lines.next().replace("\uFEFF", "").strip();
            try {
                if (!line.isEmpty() && !line.startsWith("#")) {
                    reader.accept(line);
                }
            } catch (FormatException e) {
                throw new FormatException("line " + number + ": " + e.getMessage(), e);
            }
        }
    }
}
