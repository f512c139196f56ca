package dev.cdigen.internal.ldso;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.host.DirectoryMachine;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The files of an unpacked image. I/O errors name the local file, so that nobody takes it for a host path. */
public record ImageFiles(Machine files, Path root) implements Machine {
    private static final List<String> USUAL_NAMES = List.of("bin", "dev", "etc", "lib", "lib64", "nix", "sbin", "usr");

    private interface Reading<T> {
        T read() throws IOException;
    }

    /** Opens an image. Refuses a directory that does not look like a root, where every spec would wrongly pass. */
    public static ImageFiles open(Path root, boolean programIsNamed) throws IOException {
        ImageFiles files = new ImageFiles(DirectoryMachine.under(root), root);
        if (programIsNamed || files.looksLikeARoot()) {
            return files;
        }
        Path inBundle = root.resolve("rootfs");
        throw Code.OPTION_INVALID.refusal(
                root,
                "this is not the root of an image: it has no program, and no directory such as bin, etc or usr",
                Files.isDirectory(inBundle)
                        ? "name " + inBundle
                        : "unpack the image into it, or name the image's program with "
                                + Option.IMAGE_PROGRAM.mention());
    }

    /** Looks for a standard directory or, since a {@code FROM scratch} image may have none, for an ELF file. */
    private boolean looksLikeARoot() throws IOException {
        List<String> names = list(HostPath.ROOT);
        if (names.stream().anyMatch(USUAL_NAMES::contains)) {
            return true;
        }
        return Lists.any(names, name -> {
            HostPath path = HostPath.ROOT.append(name);
            return stat(path).filter(FileStatus::isFile).isPresent()
                    && elf(path).isPresent();
        });
    }

    @Override
    public Optional<FileStatus> stat(HostPath path) throws IOException {
        return withLocalName(path, () -> files.stat(path));
    }

    @Override
    public List<String> list(HostPath directory) throws IOException {
        return withLocalName(directory, () -> files.list(directory));
    }

    @Override
    public byte[] read(HostPath file) throws IOException {
        return withLocalName(file, () -> files.read(file));
    }

    @Override
    public Optional<Elf> elf(HostPath file) throws IOException {
        return withLocalName(file, () -> files.elf(file));
    }

    private <T> T withLocalName(HostPath path, Reading<T> reading) throws IOException {
        try {
            return reading.read();
        } catch (FileSystemException e) {
            String local = root.resolve(path.toString().substring(1)).toString();
            throw e instanceof AccessDeniedException
                    ? new AccessDeniedException(local)
                    : new FileSystemException(local, null, e.getReason());
        }
    }
}
