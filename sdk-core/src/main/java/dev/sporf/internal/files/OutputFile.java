package dev.sporf.internal.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_READ;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/**
 * A file that is about to be written, and the rules by which a finished draft takes its place. They give what a shell's
 * {@code >} would, but in one step: a link stays a link, a file keeps its mode, ACL, owner and group, a read-only file
 * is refused, and a device or a pipe is never replaced. Most callers want a {@link Draft}.
 */
public final class OutputFile {
    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rw-------");
    private static final Set<PosixFilePermission> OWNER_ALL = PosixFilePermissions.fromString("rwx------");
    private static final Set<PosixFilePermission> GROUP = Set.of(GROUP_READ, GROUP_WRITE, GROUP_EXECUTE);
    private static final int MAX_LINKS = 40;

    /** There a mode's group bits may be the mask of an ACL, and then grant more than the group has. */
    private static final boolean IS_LINUX = "Linux".equals(System.getProperty("os.name"));

    private final Path name;
    private final Path target;
    private final boolean stream;
    private final boolean replaces;
    private final boolean secret;

    private OutputFile(Path name, Path target, boolean stream, boolean replaces, boolean secret) {
        this.name = name;
        this.target = target;
        this.stream = stream;
        this.replaces = replaces;
        this.secret = secret;
    }

    /** A file that may exist. Throws if it plainly cannot be written, so call this before the work. */
    public static OutputFile of(Path name) throws IOException {
        boolean stream = false;
        try {
            // The kernel follows the links first, since it refuses loops and a stranger's link in a sticky folder.
            BasicFileAttributes found = Files.readAttributes(name, BasicFileAttributes.class);
            if (found.isDirectory()) {
                throw new FileSystemException(name.toString(), null, "is a directory");
            }
            if (!Files.isWritable(name)) {
                throw new AccessDeniedException(name.toString());
            }
            stream = found.isOther();
        } catch (NoSuchFileException ignored) {
            // It will be created.
        }
        Path target = inRealFolder(name, name);
        for (int links = 0; links < MAX_LINKS && !isDescriptor(target) && Files.isSymbolicLink(target); links++) {
            target = inRealFolder(target.resolveSibling(Files.readSymbolicLink(target)), name);
        }
        return new OutputFile(name, target, stream || isDescriptor(target), true, false);
    }

    /** A file that must not exist, even as a link. Of several writers, all but the first get the exception. */
    public static OutputFile ofNew(Path name) throws IOException {
        if (Files.exists(name, NOFOLLOW_LINKS)) {
            throw new FileAlreadyExistsException(name.toString());
        }
        return new OutputFile(name, inRealFolder(name, name), false, false, false);
    }

    /** The same file, with mode 600 from its draft's first moment, whatever mode it had. */
    public OutputFile secret() {
        return new OutputFile(name, target, stream, replaces, true);
    }

    /** The name as the user gave it, for messages. */
    public Path name() {
        return name;
    }

    /** The one spelling of the file that will be written. A draft must be in its folder. */
    public Path target() {
        return target;
    }

    /** Whether it is a device, a pipe or an open descriptor, which can only be written to. */
    public boolean isStream() {
        return stream;
    }

    /** Creates an empty draft that nobody can read who could not read the file. */
    public void createDraft(Path draft) throws IOException {
        if (Files.exists(draft, NOFOLLOW_LINKS)) {
            throw new FileAlreadyExistsException(draft.toString()); // Before a copy that may be long.
        }
        if (aclMayCount() && Files.isReadable(target) && createWithAcl(draft)) {
            return;
        }
        if (isPosix(draft) && (secret || Files.exists(target))) {
            Files.createFile(draft, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
        } else {
            Files.createFile(draft);
        }
    }

    /** Gives a whole draft the file's place. It opens neither, so a lock on the draft holds. */
    public void install(Path draft) throws IOException {
        if (!replaces) {
            link(draft, target);
            return;
        }
        if (isPosix(target) && Files.exists(target)) {
            inheritAccess(draft);
        }
        Files.move(draft, target, ATOMIC_MOVE);
    }

    /** Makes the last {@link #install} outlast a power cut. */
    public void syncFolder() {
        try (FileChannel folder = FileChannel.open(target.resolveSibling(""))) {
            folder.force(true);
        } catch (IOException ignored) {
            // Windows opens no folder, and the file is in place by now.
        }
    }

    /** Unlike a rename, a link fails if another writer was first. */
    private static void link(Path file, Path name) throws IOException {
        try {
            Files.createLink(name, file);
        } catch (FileSystemException | UnsupportedOperationException e) {
            Files.move(file, name); // FAT has no links. This too refuses a file that exists.
        }
    }

    /** Linux ignores the ACL of a file whose mode has no group bits. */
    private boolean aclMayCount() throws IOException {
        return IS_LINUX
                && replaces
                && !secret
                && !stream
                && Files.exists(target)
                && !Collections.disjoint(Files.getPosixFilePermissions(target), GROUP);
    }

    /**
     * Java can neither read, set nor remove an ACL, but a copy of the whole file has it. The copy gets its mode before
     * its ACL, so it is made in a folder that nobody else can enter. It leaves that folder empty and with mode 600,
     * which masks the ACL until {@link #install} restores the mode.
     *
     * @return false on a file system that has no modes, such as FAT
     */
    private boolean createWithAcl(Path draft) throws IOException {
        Path folder = draft.resolveSibling(".sporf-" + UUID.randomUUID());
        Path copy = folder.resolve("copy");
        Files.createDirectory(folder, PosixFilePermissions.asFileAttribute(OWNER_ALL));
        try (var unused = new ExitCleanup(folder, copy)) {
            try {
                // Only if the umask took something away, since this clears the bit that hands down a folder's group.
                if (!Files.getPosixFilePermissions(folder).equals(OWNER_ALL)) {
                    Files.setPosixFilePermissions(folder, OWNER_ALL);
                }
            } catch (FileSystemException noModes) {
                return false;
            }
            Files.copy(target, copy, COPY_ATTRIBUTES);
            Files.setOwner(copy, Files.getOwner(folder));
            Files.setPosixFilePermissions(copy, OWNER_ONLY);
            FileChannel.open(copy, WRITE, TRUNCATE_EXISTING).close();
            link(copy, draft);
            return true;
        }
    }

    private void inheritAccess(Path draft) throws IOException {
        PosixFileAttributes old = Files.readAttributes(target, PosixFileAttributes.class);
        PosixFileAttributeView next = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
        PosixFileAttributes fresh = next.readAttributes();
        Set<PosixFilePermission> mode = new HashSet<>(secret ? OWNER_ONLY : old.permissions());
        if (aclMayCount() && !Files.isReadable(target)) {
            mode.retainAll(OWNER_ALL); // The draft lacks any ACL that kept some of the others out.
        }
        try {
            if (!fresh.group().equals(old.group())) {
                next.setGroup(old.group());
            }
        } catch (FileSystemException notAMember) {
            mode.removeAll(GROUP); // They were meant for another group.
        }
        if (!fresh.permissions().equals(mode)) {
            next.setPermissions(mode);
        }
        try {
            if (!fresh.owner().equals(old.owner())) {
                next.setOwner(old.owner());
            }
        } catch (FileSystemException ignored) {
            // Only root can give a file away.
        }
    }

    private static Path inRealFolder(Path file, Path name) throws IOException {
        Path folder = file.toAbsolutePath().resolveSibling("");
        if (!Files.isDirectory(folder)) {
            throw new NoSuchFileException(name.toString(), null, "its folder does not exist");
        }
        return folder.toRealPath().resolve(file.getFileName());
    }

    /** Where {@code /dev/stdout} leads. The file behind it is open already, and a rename would cut its writer off. */
    private static boolean isDescriptor(Path file) {
        return file.startsWith("/proc") || file.startsWith("/dev/fd");
    }

    private static boolean isPosix(Path file) {
        return file.getFileSystem().supportedFileAttributeViews().contains("posix");
    }
}
