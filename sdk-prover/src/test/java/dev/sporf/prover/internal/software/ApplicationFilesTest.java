package dev.sporf.prover.internal.software;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ApplicationFilesTest {
    private Path folder;

    @BeforeEach
    void makeFolder(@TempDir Path temporary) throws IOException {
        folder = Files.createDirectory(temporary.toRealPath().resolve("a b+c"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "file:ARCHIVE",
                "jar:file:ARCHIVE!/BOOT-INF/lib/library.jar!/",
                "jar:nested:ARCHIVE/!BOOT-INF/lib/library.jar!/",
                "war:file:ARCHIVE*/WEB-INF/lib/library.jar",
                "jar:war:file:ARCHIVE*/WEB-INF/lib/library.jar!/"
            })
    void aNestedJarIsCoveredByItsArchive(String form) throws IOException {
        Path archive = jar("app.war", "");
        assertThat(found(form.replace("ARCHIVE", archive.toUri().getRawPath()))).containsExactly(archive);
    }

    @Test
    void followsManifestsEvenInACircle() throws IOException {
        Path app = jar("app.jar", "the%20library.jar absent.jar");
        Path library = jar("the library.jar", "app.jar");
        assertThat(found(app.toUri().toString())).containsExactly(app, library, folder.resolve("absent.jar"));
    }

    @Test
    void takesAUrlThatWasNeverEscaped() throws IOException {
        Path app = jar("100%.jar", "");
        assertThat(found("file:" + app)).containsExactly(app);
    }

    @Test
    void includesTheClassPath() throws Exception {
        URL own = NamedDigest.class.getProtectionDomain().getCodeSource().getLocation();
        assertThat(ApplicationFiles.ofJvm()).contains(Path.of(own.toURI()));
    }

    private Path jar(String name, String classPath) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, classPath);
        new JarOutputStream(Files.newOutputStream(folder.resolve(name)), manifest).close();
        return folder.resolve(name);
    }

    /** The files of a loader with this URL, as the parent of the application's loader. */
    private List<Path> found(String url) throws IOException {
        URLStreamHandler anyScheme = new URLStreamHandler() {
            @Override
            protected URLConnection openConnection(URL unused) throws IOException {
                throw new IOException("never opened");
            }
        };
        try (var parent = new URLClassLoader(new URL[] {new URL(null, url, anyScheme)}, null);
                var loader = new URLClassLoader(new URL[0], parent)) {
            return ApplicationFiles.of(loader);
        }
    }
}
