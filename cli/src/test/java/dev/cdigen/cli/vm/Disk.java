package dev.cdigen.cli.vm;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What a {@link VirtualMachine} boots: a system that {@code .ci/install.d/70-vm.sh} unpacked, and a test's files. */
public final class Disk {
    private static final String CDI_HOME = "/opt/cdigen";

    private final Path system;
    private final Path directory;

    private Disk(Path system, Path directory) {
        this.system = system;
        this.directory = directory;
    }

    /** Copies the system called {@code name} into the empty {@code directory}. */
    public static Disk of(String name, Path directory) throws IOException {
        Path system = Project.TOOLS.resolve("vm/" + name);
        assertTrue(Files.exists(system.resolve("recipe")), system + " is missing; run .ci/install.d/70-vm.sh");
        return new Disk(system, directory)
                .copy(system.resolve("root"), "/")
                .link("/var/run", "../run")
                .file("/etc/machine-id", "0123456789abcdef0123456789abcdef\n")
                .file("/etc/hostname", "node\n")
                .file("/etc/hosts", "127.0.0.1 localhost node\n")
                .file("/etc/resolv.conf", "")
                .file("/etc/passwd", "root:x:0:0::/root:/bin/sh\n")
                .file("/etc/group", "root:x:0:\n");
    }

    /** Returns where the guest's {@code path} is until it boots. */
    public Path path(String path) {
        return directory.resolve("root" + path);
    }

    /** Writes a file, which is a program if it starts with {@code #!}. */
    public Disk file(String path, String text) throws IOException {
        Files.writeString(vacant(path), text).toFile().setExecutable(text.startsWith("#!"), false);
        return this;
    }

    /** Copies a file, or merges a directory into the guest's, with modes, times and links as they are. */
    public Disk copy(Path source, String path) throws IOException {
        Files.createDirectories(path(path).getParent());
        Exec.run("cp", "-aT", "--remove-destination", source.toRealPath(), path(path))
                .requireSuccess();
        return this;
    }

    /**
     * Installs the archive that {@code mvn package} made, on a guest of this machine's architecture. Its runtime is
     * linked and its class cache written out here, since an emulated processor takes minutes over either.
     */
    public Disk withCdi() throws IOException {
        withCdi(Project.ROOT.resolve("cli/target/cdigen-" + System.getProperty("cdigen.version") + ".tar.gz"));
        Path build = Files.createDirectories(directory.resolve("target"));
        Files.createSymbolicLink(build.resolve("dist"), path(CDI_HOME));
        String link = Project.ROOT.resolve("cli/src/build/link-runtime").toString();
        Exec.run(new ProcessBuilder("sh", link, System.getProperty("java.home")).directory(directory.toFile()))
                .requireSuccess();
        Files.move(build.resolve("jlink/runtime"), path(CDI_HOME + "/lib/runtime"));
        Files.createDirectories(path("/proc"));
        Files.createDirectories(path("/dev"));
        Exec.run("unshare", "--pid", "--fork", "--mount-proc", "--root", path("/"), CDI_HOME + "/lib/cache-classes")
                .requireSuccess();
        return this;
    }

    /** Unpacks an archive into {@code /opt/cdigen}, and puts {@code cdi} on the guest's path. */
    public Disk withCdi(Path archive) throws IOException {
        Exec.run("tar", "-xf", archive, "--strip-components=1", "-C", Files.createDirectories(path(CDI_HOME)))
                .requireSuccess();
        return link("/usr/local/bin/cdi", CDI_HOME + "/bin/cdi");
    }

    /** Returns one of the system's parts: {@code kernel}, {@code initrd} or {@code architecture}. */
    Path part(String name) {
        return system.resolve(name);
    }

    /** Turns the files into a file system's image, which is sparse. */
    Path image() throws IOException {
        Path image = directory.resolve("disk.ext4");
        Exec.run("mke2fs", "-q", "-t", "ext4", "-O", "^has_journal", "-d", path("/"), image, "6G")
                .requireSuccess();
        Exec.run("rm", "-r", path("/")).requireSuccess();
        return image;
    }

    private Disk link(String path, String target) throws IOException {
        Files.createSymbolicLink(vacant(path), Path.of(target));
        return this;
    }

    /** A packaged link may be absolute, and writing through it would reach this machine's own file. */
    private Path vacant(String path) throws IOException {
        Path file = path(path);
        Files.createDirectories(file.getParent());
        Files.deleteIfExists(file);
        return file;
    }
}
