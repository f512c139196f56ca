package dev.cdigen.internal.host;

import dev.cdigen.finding.Code;
import dev.cdigen.host.Host;
import dev.cdigen.internal.text.Text;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A machine whose files are under a directory that this process can read, which may be {@code /}. */
public final class DirectoryMachine implements Machine {
    private static final int MAX_NAMES = 500_000;

    /** At boot, a Jetson may take many seconds to read a large program from its SD card. */
    private static final Duration VERSION_TIMEOUT = Duration.ofSeconds(20);

    private final Path root;
    private final boolean local;
    private final @Nullable Path nvidiaSmi;
    private final @Nullable CriClient cri;

    private DirectoryMachine(Path root, boolean local, @Nullable Path nvidiaSmi, @Nullable CriClient cri) {
        this.root = root;
        this.local = local;
        this.nvidiaSmi = nvidiaSmi;
        this.cri = cri;
    }

    public static DirectoryMachine local() {
        return new DirectoryMachine(Path.of("/"), true, null, null);
    }

    public static DirectoryMachine under(Path root) {
        try {
            if (Files.isDirectory(root)) {
                return new DirectoryMachine(root.toRealPath(), false, null, null);
            }
            throw Code.OPTION_INVALID.refusal(root, "not a directory", "name the directory to read as /");
        } catch (IOException e) {
            throw Code.IO_FAILED.refusal(root, "cannot be entered", "check its permissions");
        }
    }

    @Override
    public Host withNvidiaSmi(Path program) {
        return new DirectoryMachine(root, local, program, cri);
    }

    public DirectoryMachine withCri(CriClient client) {
        return new DirectoryMachine(root, local, nvidiaSmi, client);
    }

    @Override
    public Optional<CriClient> cri() {
        return Optional.ofNullable(cri);
    }

    @Override
    public Optional<FileStatus> stat(HostPath path) throws IOException {
        Path file = locate(path);
        try {
            return Optional.of(FileStatus.read(file));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (FileSystemException e) {
            throw withHostPath(e, path);
        }
    }

    @Override
    public List<String> list(HostPath directory) throws IOException {
        List<String> names = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(locate(directory))) {
            for (Path entry : entries) {
                if (names.size() == MAX_NAMES) {
                    throw Code.LIMIT_EXCEEDED.refusal(
                            directory, "holds more than " + MAX_NAMES + " names", "name a smaller directory");
                }
                names.add(entry.getFileName().toString());
            }
        } catch (FileSystemException e) {
            throw withHostPath(e, directory);
        }
        Collections.sort(names);
        return names;
    }

    @Override
    public byte[] read(HostPath file) throws IOException {
        try {
            return Text.readBytes(locate(file), file.toString());
        } catch (FileSystemException e) {
            throw withHostPath(e, file);
        }
    }

    @Override
    public Optional<Elf> elf(HostPath file) throws IOException {
        try (SeekableByteChannel channel = Files.newByteChannel(locate(file))) {
            return ElfReader.read(channel);
        } catch (FileSystemException e) {
            throw withHostPath(e, file);
        }
    }

    @Override
    public boolean isLocal() {
        return local;
    }

    @Override
    public Optional<Path> localPath(HostPath path) {
        return Optional.of(locate(path));
    }

    @Override
    public HostPath requirePath(Object option, String path) {
        boolean relative = local && !path.isEmpty() && !path.startsWith("/");
        return Machine.super.requirePath(option, relative ? Path.of("").toAbsolutePath() + "/" + path : path);
    }

    @Override
    public Optional<GpuReport> nvidiaSmi(Optional<HostPath> installed) throws IOException {
        Path program = nvidiaSmi == null && local ? installed.map(this::locate).orElse(null) : nvidiaSmi;
        return program == null ? Optional.empty() : Optional.of(NvidiaSmi.ask(program, NvidiaSmi.TIMEOUT));
    }

    @Override
    public Optional<String> versionOutput(HostPath program) throws IOException {
        if (!local) {
            return Optional.empty();
        }
        Subprocess run = Subprocess.run(VERSION_TIMEOUT, List.of(locate(program).toString(), "--version"));
        return run.succeeded() ? Optional.of(run.output()) : Optional.empty();
    }

    @Override
    public String toString() {
        return (local ? "Host.local()" : "Host.under(" + root + ")")
                + (nvidiaSmi == null ? "" : ".withNvidiaSmi(" + nvidiaSmi + ")");
    }

    private Path locate(HostPath path) {
        try {
            return root.resolve(path.toString().substring(1));
        } catch (InvalidPathException e) {
            throw Code.IO_FAILED.refusal(
                    path,
                    "Java cannot express this file name: " + e.getReason(),
                    "for letters outside ASCII, run Java with LC_ALL=C.UTF-8");
        }
    }

    /** Names the file by its host path, since the root directory must appear in no output. */
    private static FileSystemException withHostPath(FileSystemException failure, HostPath path) {
        if (failure instanceof AccessDeniedException) {
            return new AccessDeniedException(path.toString());
        }
        return failure instanceof NoSuchFileException
                ? new NoSuchFileException(path.toString())
                : new FileSystemException(path.toString(), null, failure.getReason());
    }
}
