package dev.cdigen.internal.ldso;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * The dynamically linked program for which library lookups are simulated.
 *
 * @param path its file in the image
 */
public record DynamicProgram(HostPath path, Elf elf) {
    private static final HostPath SHELL = HostPath.of("/bin/sh");
    private static final List<String> LOADERS = List.of(
            "/lib64/ld-linux-x86-64.so.2",
            "/lib/ld-linux-aarch64.so.1",
            "/lib/ld-musl-*.so.1",
            "/nix/store/*-glibc*/lib/ld-linux-*.so.?");

    /** Returns nothing if the named program is static, or if none is named and the image has no loader. */
    public static Optional<DynamicProgram> find(ContainerFiles image, Optional<String> named) throws IOException {
        if (named.isPresent()) {
            return Optional.of(require(image, named.get())).filter(DynamicProgram::isDynamic);
        }
        Optional<DynamicProgram> shell = read(image, SHELL).filter(DynamicProgram::isDynamic);
        if (shell.isPresent()) {
            return shell;
        }
        for (String pattern : LOADERS) {
            for (HostPath loader : image.tree().glob(HostPath.of(pattern))) {
                Optional<Elf> elf = read(image, loader).map(DynamicProgram::elf);
                if (elf.isPresent()) {
                    return Optional.of(standIn(loader, elf.get()));
                }
            }
        }
        return Optional.empty();
    }

    private static DynamicProgram require(ContainerFiles image, String path) throws IOException {
        return read(image, HostPath.ROOT.resolve(path))
                .orElseThrow(() -> Code.OPTION_INVALID.refusal(
                        path, "the image has no ELF program of this name", "name one by its full path in the image"));
    }

    private static Optional<DynamicProgram> read(ContainerFiles image, HostPath path) throws IOException {
        Optional<HostPath> file = image.tree().findFile(path).map(Resolved::path);
        return file.isEmpty()
                ? Optional.empty()
                : image.elf(file.get()).map(elf -> new DynamicProgram(file.get(), elf));
    }

    /** Returns a stand-in program for an image without a shell: it uses {@code loader} and needs only libc. */
    private static DynamicProgram standIn(HostPath loader, Elf like) {
        List<String> libc = List.of("libc.so.6");
        return new DynamicProgram(
                loader, new Elf(like.bits(), like.machine(), true, "", libc, List.of(), List.of(), loader.toString()));
    }

    public HostPath loader() {
        return HostPath.ROOT.resolve(elf.interpreter());
    }

    public boolean usesMusl() {
        return loader().name().startsWith("ld-musl-");
    }

    private boolean isDynamic() {
        return !elf.interpreter().isEmpty();
    }
}
