package dev.cdigen.internal.ldso;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the default search directories that were compiled into a glibc: {@code system_dirs} in 2.36's
 * {@code elf/dl-load.c} and {@code elf/ldconfig.c}. They are read from the binary, because Nix, Arch and Yocto each
 * have their own. If it cannot be read, Debian's or Red Hat's are assumed.
 */
final class BuiltInDirectories {

    /** Matches {@code system_dirs}: adjacent strings that end in a slash and a NUL, one with a lib directory. */
    private static final Pattern TABLE =
            Pattern.compile("(?=[\\w./+-]{0,200}/lib(?:64)?/)(?:/[\\w./+-]{1,200}/\0){1,16}");

    private BuiltInDirectories() {}

    static List<HostPath> ofLoader(Tree container, HostPath loader, int machine) throws IOException {
        List<HostPath> table = table(container, loader);
        if (!table.isEmpty()) {
            return table;
        }
        if (loader.startsWith(HostPath.NIX_STORE)) {
            return List.of(loader.parent());
        }
        return isDebian(container) ? ofFamily(container, machine) : paths("/lib64", "/usr/lib64");
    }

    static List<HostPath> ofLdconfig(Tree host, HostPath ldconfig) throws IOException {
        List<HostPath> table = table(host, ldconfig);
        HostPath real = host.find(ldconfig).map(Resolved::path).orElse(ldconfig);
        if (table.isEmpty()) {
            table = real.startsWith(HostPath.NIX_STORE) ? storeGlibcs(host, real) : ofFamily(host, machine(host));
        }
        // Debian's multiarch ldconfig scans only its table. Other builds scan both lib and lib64 for each entry.
        if (table.stream().anyMatch(directory -> directory.name().contains("-linux-"))) {
            return table;
        }
        List<HostPath> directories = new ArrayList<>();
        for (HostPath directory : table) {
            if (directory.name().equals("lib") || directory.name().equals("lib64")) {
                Collections.addAll(
                        directories,
                        directory.parent().append("lib"),
                        directory.parent().append("lib64"));
            } else {
                directories.add(directory);
            }
        }
        return directories;
    }

    /**
     * Returns the library directories that belong to a Nix {@code ldconfig}. Nix puts {@code ldconfig} in
     * {@code HASH-glibc-2.40-bin} and the libraries in {@code OTHER-glibc-2.40}.
     */
    private static List<HostPath> storeGlibcs(Tree host, HostPath ldconfig) throws IOException {
        String output = ldconfig.parent().parent().name();
        String name = output.substring(output.indexOf('-') + 1).replaceFirst("-bin$", "");
        return host.machine().knowsContent(HostPath.NIX_STORE)
                ? host.list(HostPath.NIX_STORE).stream()
                        .filter(entry -> entry.endsWith("-" + name))
                        .map(entry -> HostPath.NIX_STORE.append(entry).append("lib"))
                        .toList()
                : List.of();
    }

    /** Returns {@code ldconfig}'s default directories: Debian's on its derivatives, else Red Hat's. */
    static List<HostPath> ofFamily(Tree tree, int machine) throws IOException {
        String triplet = processor(machine) + "-linux-gnu";
        return isDebian(tree)
                ? paths("/lib/" + triplet, "/usr/lib/" + triplet, "/lib", "/usr/lib")
                : paths("/lib", "/usr/lib", "/lib64", "/usr/lib64");
    }

    /** Returns the file that takes the place of musl's built-in directories. */
    static HostPath muslPathFile(int machine) {
        return HostPath.of("/etc/ld-musl-" + processor(machine) + ".path");
    }

    static String processor(int machine) {
        return machine == Elf.AARCH64 ? "aarch64" : "x86_64";
    }

    /** Returns a tree's ELF machine type, judged by the name of its loader. */
    static int machine(Tree tree) throws IOException {
        for (HostPath loader : paths("/lib/ld-linux-aarch64.so.1", "/lib/ld-musl-aarch64.so.1")) {
            if (tree.findEntry(loader).isPresent()) {
                return Elf.AARCH64;
            }
        }
        return Elf.X86_64;
    }

    /** Returns a program's bytes as Latin-1 text, or "" if it is absent or over the size limit. */
    static String content(Tree tree, HostPath program) throws IOException {
        Optional<Resolved> file =
                tree.findFile(program).filter(found -> tree.machine().knowsContent(found.path()));
        try {
            return file.isEmpty()
                    ? ""
                    : new String(tree.machine().read(file.get().path()), ISO_8859_1);
        } catch (CdiException tooLarge) {
            return "";
        }
    }

    private static List<HostPath> table(Tree tree, HostPath program) throws IOException {
        Matcher table = TABLE.matcher(content(tree, program));
        return table.find() ? paths(table.group().split("\0", 0)) : List.of();
    }

    private static boolean isDebian(Tree tree) throws IOException {
        return tree.findFile(HostPath.of("/etc/debian_version")).isPresent();
    }

    private static List<HostPath> paths(String... paths) {
        return Arrays.stream(paths).map(HostPath::of).toList();
    }
}
