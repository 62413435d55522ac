package dev.sporf.it.release;

import java.io.File;
import java.io.IOException;
import java.lang.module.FindException;
import java.lang.module.ModuleDescriptor.Exports;
import java.lang.module.ModuleDescriptor.Requires;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The test's class path, seen as modules. */
final class Modules {
    static final List<Path> CLASS_PATH = Stream.of(
                    System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> !entry.isEmpty())
            .map(Path::of)
            .toList();

    private static final Map<String, ModuleReference> BY_NAME = find();

    private Modules() {}

    private static Map<String, ModuleReference> find() {
        Map<String, ModuleReference> modules = new TreeMap<>();
        for (Path entry : CLASS_PATH) {
            if (Files.isRegularFile(entry) || Files.exists(entry.resolve("module-info.class"))) {
                try {
                    ModuleFinder.of(entry)
                            .findAll()
                            .forEach(module ->
                                    modules.putIfAbsent(module.descriptor().name(), module));
                } catch (FindException notAModule) {
                    // Such as TSS.Java. A module that required it would fail to resolve.
                }
            }
        }
        return modules;
    }

    /** The names of Sporf's modules that export something to everyone. */
    static List<String> libraries() {
        return BY_NAME.keySet().stream()
                .filter(name -> name.startsWith("dev.sporf") && !exports(name).isEmpty())
                .toList();
    }

    /** The types that a user of the module can name, nested ones too, by name. */
    static List<Class<?>> publicTypes(String module) throws IOException, ClassNotFoundException {
        List<String> packages = exports(module);
        List<Class<?>> types = new ArrayList<>();
        try (ModuleReader reader = BY_NAME.get(module).open();
                Stream<String> files = reader.list()) {
            for (String file : files.filter(name -> name.matches("[\\w/$]+\\.class"))
                    .sorted()
                    .toList()) {
                String name = file.replace(".class", "").replace('/', '.');
                if (packages.contains(name.substring(0, name.lastIndexOf('.')))) {
                    types.add(Class.forName(name, false, Modules.class.getClassLoader()));
                }
            }
        }
        types.removeIf(type -> !Signatures.isVisible(type));
        return types;
    }

    /** The least module path for these modules: what they require, short of what is static or in the JDK. */
    static Set<Path> pathFor(List<String> roots) {
        Set<Path> path = new LinkedHashSet<>();
        roots.forEach(root -> add(root, path));
        return path;
    }

    private static void add(String name, Set<Path> path) {
        ModuleReference module = BY_NAME.get(name);
        if (module != null && path.add(Path.of(module.location().orElseThrow()))) {
            module.descriptor().requires().stream()
                    .filter(requires -> !requires.modifiers().contains(Requires.Modifier.STATIC))
                    .forEach(requires -> add(requires.name(), path));
        }
    }

    private static List<String> exports(String module) {
        return BY_NAME.get(module).descriptor().exports().stream()
                .filter(exports -> !exports.isQualified())
                .map(Exports::source)
                .toList();
    }
}
