package dev.sporf.attest.internal.machine;

import dev.sporf.attest.internal.tpm.Bank;
import dev.sporf.attest.internal.tpm.KeyType;
import dev.sporf.attest.internal.tpm.TpmAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Which attester to use and what to quote. docs/tpm.md describes each setting.
 *
 * @param address null for the software attester
 * @param imaLog null if the kernel's list is not quoted
 */
public record MachineSettings(
        @Nullable TpmAddress address,
        Path stateDir,
        Path softwareKey,
        Duration softwareQuoteTime,
        KeyType keyType,
        Duration timeout,
        SortedSet<Integer> bootPcrs,
        @Nullable Path imaLog,
        int appPcr,
        byte[] appPcrStart,
        Path logDir,
        Path certificate) {
    public static final List<String> NAMES = List.of(
            "tpm",
            "state-dir",
            "software-quote-millis",
            "attestation-key",
            "tpm-timeout-millis",
            "boot-pcrs",
            "ima-log",
            "app-pcr",
            "app-pcr-start",
            "log-dir",
            "node-certificate");

    static final int IMA_PCR = 10;
    private static final int LAST_PCR = 23;
    private static final int FIRST_RESETTABLE_PCR = 16;
    private static final int MAX_MILLIS = 600_000;
    private static final String SOFTWARE = "software";
    private static final String NONE = "none";
    private static final String KERNEL_LIST = "/sys/kernel/security/ima/binary_runtime_measurements";

    /** Throws an IllegalArgumentException that names a setting which is missing or wrong. */
    public static MachineSettings parse(Function<String, @Nullable String> settings) {
        Source source = new Source(settings);
        String tpm = source.get("tpm", "", text -> text);
        Path stateDir = source.get("state-dir", "sporf-state", Path::of);
        boolean hasKeyFile = tpm.startsWith(SOFTWARE + ":") && tpm.length() > SOFTWARE.length() + 1;
        boolean software = tpm.equals(SOFTWARE) || hasKeyFile;
        TpmAddress address = software ? null : source.get("tpm", "", MachineSettings::address);
        boolean device = address instanceof TpmAddress.Device;
        MachineSettings parsed = new MachineSettings(
                address,
                stateDir,
                hasKeyFile ? Path.of(tpm.substring(SOFTWARE.length() + 1)) : stateDir.resolve("software-attester.key"),
                source.get("software-quote-millis", "0", text -> Duration.ofMillis(number(text, 0, MAX_MILLIS))),
                source.get("attestation-key", KeyType.P256.label(), KeyType::parse),
                source.get("tpm-timeout-millis", "10000", text -> Duration.ofMillis(number(text, 1, MAX_MILLIS))),
                source.get("boot-pcrs", software ? NONE : "0-9", MachineSettings::pcrs),
                source.get("ima-log", device ? KERNEL_LIST : NONE, text -> text).equals(NONE)
                        ? null
                        : source.get("ima-log", KERNEL_LIST, Path::of),
                source.get("app-pcr", "13", MachineSettings::appPcr),
                source.get("app-pcr-start", "00".repeat(Bank.SHA256.length()), MachineSettings::pcrValue),
                source.get("log-dir", device ? "/run/sporf" : stateDir.toString(), Path::of),
                source.get(
                        "node-certificate",
                        stateDir.resolve("node-certificate.json").toString(),
                        Path::of));
        parsed.checkConsistency();
        return parsed;
    }

    public boolean isSoftware() {
        return address == null;
    }

    private void checkConsistency() {
        require(!bootPcrs.contains(appPcr), "app-pcr: PCR " + appPcr + " is also in boot-pcrs");
        require(appPcr != IMA_PCR, "app-pcr: PCR 10 is the kernel's");
        require(imaLog == null || !bootPcrs.contains(IMA_PCR), "boot-pcrs: PCR 10 belongs to ima-log");
        if (isSoftware()) {
            require(imaLog == null, "ima-log: the software attester cannot quote the kernel's list");
            require(bootPcrs.isEmpty(), "boot-pcrs: the software attester has none");
            require(keyType == KeyType.P256, "attestation-key: the software attester has only p256");
        }
    }

    private static TpmAddress address(String text) {
        try {
            return TpmAddress.parse(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "must be software, software:KEYFILE, a device such as /dev/tpmrm0, or swtpm://HOST:PORT", e);
        }
    }

    private static int appPcr(String text) {
        int pcr = number(text, 0, LAST_PCR);
        require(pcr < FIRST_RESETTABLE_PCR, "must be below 16: PCRs 16 to 23 can be reset without a reboot");
        return pcr;
    }

    private static byte[] pcrValue(String text) {
        require(text.matches("\\p{XDigit}{64}"), "must be 64 hex digits");
        return HexFormat.of().parseHex(text);
    }

    private static SortedSet<Integer> pcrs(String text) {
        TreeSet<Integer> pcrs = new TreeSet<>();
        for (String range : text.equals(NONE) ? new String[0] : text.split(",", -1)) {
            String[] ends = range.split("-", 2);
            int first = number(ends[0].strip(), 0, LAST_PCR);
            int last = number(ends[ends.length - 1].strip(), first, LAST_PCR);
            for (int pcr = first; pcr <= last; pcr++) {
                pcrs.add(pcr);
            }
        }
        return Collections.unmodifiableSortedSet(pcrs);
    }

    private static int number(String text, int min, int max) {
        int value = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : -1;
        require(value >= min && value <= max, "needs a number from " + min + " to " + max);
        return value;
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    private record Source(Function<String, @Nullable String> settings) {
        <T> T get(String name, String fallback, Function<String, T> parser) {
            String given = settings.apply(name);
            String text = given == null || given.isBlank() ? fallback : given.strip();
            require(
                    !text.isEmpty(),
                    name + " is required: software, a device such as /dev/tpmrm0, or swtpm://HOST:PORT");
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(name + "=" + text + ": " + e.getMessage(), e);
            }
        }
    }
}
