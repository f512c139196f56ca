package dev.cdigen.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.cdigen.Cdi;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.DirectoryMachine;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.GpuReport;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.SmiParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A host or an image that a test lays out, in memory or in a directory. Device nodes and sockets need no root. */
public final class FakeHost implements Machine {
    private final Path root;
    private final Machine files;
    private final Map<HostPath, FileStatus> special = new TreeMap<>();
    private Optional<GpuReport> smi = Optional.empty();
    private Optional<GpuReport> installedSmi = Optional.empty();

    private interface Step {
        void take(Path file) throws IOException;
    }

    private FakeHost(Path root) {
        this.root = root;
        this.files = DirectoryMachine.under(root);
    }

    /** Starts an empty host in memory. */
    public static FakeHost create() {
        return new FakeHost(Jimfs.newFileSystem(Configuration.unix().toBuilder()
                        .setAttributeViews("unix")
                        .setWorkingDirectory("/")
                        .setBlockSize(512)
                        .build())
                .getPath("/"));
    }

    /** Starts a host in an existing directory. On disk, each device node or socket is an empty file. */
    public static FakeHost in(Path directory) {
        return new FakeHost(directory);
    }

    /** Returns the directory that holds the host's files. */
    public Path root() {
        return root;
    }

    /** Returns the device nodes and sockets. */
    public Map<HostPath, FileStatus> specialFiles() {
        return Collections.unmodifiableMap(special);
    }

    public FakeHost file(String path, String text) {
        return file(path, text.getBytes(UTF_8), "rw-r--r--");
    }

    public FakeHost file(String path, byte[] content, String permissions) {
        return put(
                path,
                file -> Files.setPosixFilePermissions(
                        Files.write(file, content), PosixFilePermissions.fromString(permissions)));
    }

    public FakeHost elf(String path, FakeElf elf) {
        return file(path, elf.bytes(), "rwxr-xr-x");
    }

    public FakeHost script(String path, String text) {
        return file(path, text.getBytes(UTF_8), "rwxr-xr-x");
    }

    public FakeHost link(String path, String target) {
        return put(
                path,
                file -> Files.createSymbolicLink(file, root.getFileSystem().getPath(target)));
    }

    public FakeHost directory(String path) {
        return Files.isDirectory(locate(path)) ? this : put(path, Files::createDirectory);
    }

    /** Adds a character device that everyone may use. */
    public FakeHost node(String path) {
        return node(path, 0666, 0);
    }

    public FakeHost node(String path, int mode, int gid) {
        return special(path, new FileStatus(FileStatus.Type.CHAR, mode, 0, gid, "", 195, special.size()));
    }

    public FakeHost special(String path, FileStatus status) {
        file(path, "");
        special.put(HostPath.of(path), status);
        return this;
    }

    /** Removes a file, a link or a whole directory. */
    public FakeHost remove(String path) {
        try (Stream<Path> tree = Files.walk(locate(path))) {
            for (Path file : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        special.keySet().removeIf(file -> file.startsWith(HostPath.of(path)));
        return this;
    }

    /** Answers as an {@code nvidia-smi} that the user named would. */
    public FakeHost answering(String list, String xml) {
        smi = Optional.of(SmiParser.parse(list, xml));
        return this;
    }

    /** Answers as the host's own {@code nvidia-smi} would, which is run only on demand. */
    public FakeHost answeringOnDemand(String list, String xml) {
        installedSmi = Optional.of(SmiParser.parse(list, xml));
        return this;
    }

    private FakeHost put(String path, Step step) {
        try {
            Path file = locate(path);
            if (!Files.isDirectory(file.getParent())) {
                Files.createDirectories(file.getParent());
            }
            Files.deleteIfExists(file);
            special.remove(HostPath.of(path));
            step.take(file);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path locate(String path) {
        return root.resolve(path.substring(1));
    }

    @Override
    public Optional<FileStatus> stat(HostPath path) throws IOException {
        if (special.containsKey(path)) {
            return Optional.of(special.get(path));
        }
        // Root owns every plain file, whoever runs the test.
        return files.stat(path).map(status -> status.isLink() ? status : FileStatus.of(status.type(), status.mode()));
    }

    @Override
    public List<String> list(HostPath directory) throws IOException {
        return files.list(directory);
    }

    @Override
    public byte[] read(HostPath file) throws IOException {
        return files.read(file);
    }

    @Override
    public Optional<Elf> elf(HostPath file) throws IOException {
        return files.elf(file);
    }

    @Override
    public Optional<Path> localPath(HostPath path) {
        return files.localPath(path);
    }

    @Override
    public Optional<GpuReport> nvidiaSmi(Optional<HostPath> installed) {
        return smi.or(() -> installed.flatMap(program -> installedSmi));
    }

    /** Returns this host as a snapshot that was scanned with the default options has it. */
    public Host snapshot() throws IOException {
        String text = Cdi.scan(this, DiscoverOptions.defaults()).text();
        return Host.snapshot(Files.writeString(create().root().resolve("host.json"), text));
    }
}
