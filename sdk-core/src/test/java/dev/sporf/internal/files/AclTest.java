package dev.sporf.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AclTest {
    private static final byte[] NEW = "new".getBytes(UTF_8);

    @TempDir
    Path dir;

    private Path file;

    @BeforeEach
    void createFile() throws IOException {
        assumeTrue(Files.isExecutable(Path.of("/usr/bin/setfacl")), "needs setfacl and getfacl");
        file = Files.writeString(dir.resolve("file"), "the old content");
    }

    @ParameterizedTest
    @ValueSource(strings = {"u::rw,u:4242:rw,g::-,o::-", "u::rw,u:4242:-,g::r,o::r", "u::rw,g::rw,g:4343:rw,m::r,o::-"})
    void aFileKeepsItsAclAndGetsNoneOfItsFolders(String acl) throws Exception {
        run("setfacl", "--set", acl, file);
        run("setfacl", "-dm", "u:4444:rw", dir);
        String before = run("getfacl", "-np", file);
        try (Draft draft = new Draft(OutputFile.of(file))) {
            assertThat(draft.path()).isEmptyFile();
            assertThat(modeOf(draft.path())).isEqualTo("rw-------");
            draft.write(NEW).commit();
        }
        assertThat(file).hasContent("new");
        assertThat(run("getfacl", "-np", file)).isEqualTo(before);
        assertThat(dir.toFile().list()).containsExactly("file");
    }

    @Test
    void aSecretIsItsOwnersAlone() throws Exception {
        run("setfacl", "-m", "u:4242:r", file);
        run("setfacl", "-dm", "u:4444:r", dir);
        WholeFiles.write(OutputFile.of(file).secret(), NEW);
        assertThat(modeOf(file)).isEqualTo("rw-------");
        assertThat(run("getfacl", "-np", file)).doesNotContain("user:4242");
    }

    @Test
    void aFileThatCannotBeReadKeepsOnlyItsOwnersPermissions() throws Exception {
        run("setfacl", "--set", "u::w,u:4242:r,g::-,o::-", file);
        replaceWithout("-dac_override,-dac_read_search");
        assertThat(file).hasSize(NEW.length);
        assertThat(modeOf(file)).isEqualTo("-w-------");
    }

    @Test
    void aFileKeepsTheGroupThatItsFolderGivesThoughItsWriterIsNoMember() throws Exception {
        if (isRoot()) { // Nobody else can set up a stranger's group.
            run("chgrp", "4343", dir, file);
        }
        run("chmod", "g+s", dir);
        run("chmod", "640", file);
        String before = run("getfacl", "-np", file);
        replaceWithout("-chown,-fsetid");
        assertThat(file).hasContent("new");
        assertThat(run("getfacl", "-np", file)).isEqualTo(before);
    }

    /** In a JVM of its own, for which root gives up these capabilities. */
    private void replaceWithout(String capabilities) throws Exception {
        List<Object> command = new ArrayList<>();
        if (isRoot()) {
            command.addAll(List.of("setpriv", "--bounding-set=" + capabilities));
        }
        command.add(Path.of(System.getProperty("java.home"), "bin", "java"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Replace.class.getName(), file));
        run(command.toArray());
    }

    private boolean isRoot() throws IOException {
        return Files.getAttribute(dir, "unix:uid").equals(0);
    }

    private static String modeOf(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }

    private static String run(Object... command) throws Exception {
        Process process = new ProcessBuilder(
                        List.of(command).stream().map(Object::toString).toList())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    static final class Replace {
        private Replace() {}

        public static void main(String[] args) throws IOException {
            WholeFiles.replace(Path.of(args[0]), NEW);
        }
    }
}
