package dev.sporf.chat.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --prot=1      | Unknown option: '--prot=1'
            --port=eighty | 'eighty'
            --port=65535  | --port needs a number from 0 to 65534
            --port=-1     | --port needs a number from 0 to 65534
            """)
    void aWrongOptionIsNamed(String option, String words) {
        assertThat(failure(option, "--state=" + folder)).contains(words);
    }

    @Test
    void aWrongTpmIsNamed() {
        assertThat(failure("--port=0", "--tpm=chip", "--state=" + folder)).contains("tpm=chip: must be software");
    }

    @Test
    void aBusyPortIsNamedBeforeAnythingIsWritten() throws Exception {
        try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(failure("--port=" + busy.getLocalPort(), "--state=" + folder))
                    .contains("cannot listen on port " + busy.getLocalPort());
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aFileIsNoStateFolder() throws Exception {
        assertThat(failure("--port=0", "--state=" + Files.createFile(folder.resolve("notes"))))
                .contains("notes is a file");
    }

    private static String failure(String... arguments) {
        StringWriter err = new StringWriter();
        assertThat(Main.command().setErr(new PrintWriter(err)).execute(arguments))
                .isEqualTo(2);
        assertThat(err.toString()).startsWith("demo: ").hasLineCount(1);
        return err.toString();
    }
}
