package dev.cdigen.linker;

import dev.cdigen.internal.elf.LdSoCache;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.testing.FakeCache;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/**
 * A generated image, for the processor of whichever host it is built for.
 *
 * @param libraries the image's own, as {@code directory/name}; {@code SYSTEM} stands for its system directory
 * @param cache the format of its cache, if it has one
 * @param libraryPath its own {@code LD_LIBRARY_PATH}
 */
record ImagePlan(
        Family family,
        Conf conf,
        Optional<FakeCache.Format> cache,
        Set<String> libraries,
        Leftover leftover,
        String libraryPath) {
    private static final List<String> LISTED = List.of("/opt/app/lib", "/usr/local/lib");

    enum Family {
        DEBIAN,
        DEBIAN_SPLIT_USR,
        RED_HAT,
        ARCH,
        ALPINE
    }

    /** What {@code ld.so.conf} is like. */
    enum Conf {
        INCLUDES,
        NO_INCLUDE,
        ABSENT
    }

    /** What an earlier GPU container left in the system directory. */
    enum Leftover {
        NONE,
        DANGLING_LINK,
        EMPTY_FILE,
        OLD_DRIVER
    }

    static Arbitrary<ImagePlan> any() {
        List<String> names = new ArrayList<>(HostPlan.COMMON);
        Collections.addAll(names, "libGLX_mesa.so.0", "libv4l2.so.0", "libnvrtc.so.12", "libcudart.so.12");
        Arbitrary<String> library = Combinators.combine(
                        Arbitraries.of("SYSTEM", "SYSTEM", "/usr/lib", "/usr/local/lib", "/opt/app/lib", "/srv/lib"),
                        Arbitraries.of(names))
                .as((directory, name) -> directory + "/" + name);
        return Combinators.combine(
                        Arbitraries.of(Family.class),
                        Arbitraries.of(Conf.class),
                        Arbitraries.of(FakeCache.Format.class).optional(0.8),
                        library.set().ofMaxSize(12),
                        Arbitraries.of(Leftover.class),
                        Arbitraries.of("", "/srv/lib"))
                .as(ImagePlan::new);
    }

    boolean isDebian() {
        return family == Family.DEBIAN || family == Family.DEBIAN_SPLIT_USR;
    }

    Image build(HostPlan host) {
        return build(host, List.of());
    }

    /** Also copies libraries into the first directory of {@code ld.so.conf}, after the cache was made. */
    Image build(HostPlan host, List<String> uncached) {
        FakeHost image = FakeHost.create().directory("/usr/lib");
        String system = skeleton(image, host);
        List<String> paths = new ArrayList<>(List.of("SYSTEM/libc.so.6"));
        paths.addAll(new TreeSet<>(libraries));
        if (leftover == Leftover.OLD_DRIVER) {
            paths.add("SYSTEM/libcuda.so.1");
        }
        paths.replaceAll(path -> path.replace("SYSTEM", system));
        paths.forEach(path -> add(image, host, HostPath.of(path)));
        switch (leftover) {
            case DANGLING_LINK -> image.link(system + "/libcuda.so.1", "libcuda.so.470.57");
            case EMPTY_FILE -> image.file(system + "/libcuda.so.1", "");
            default -> {}
        }
        configure(image, host, system, paths);
        uncached.forEach(name -> add(image, host, HostPath.of(LISTED.get(0)).append(name)));
        return Image.at(image.root()).withLibraryPath(libraryPath);
    }

    /** Lays out the directories, the loader and a shell, and returns the system directory. */
    private String skeleton(FakeHost image, HostPlan host) {
        String loader = family == Family.ALPINE
                ? "/lib/ld-musl-" + (host.arm() ? "aarch64" : "x86_64") + ".so.1"
                : host.loader();
        String system = switch (family) {
            case DEBIAN, DEBIAN_SPLIT_USR -> "/usr/lib/" + host.triplet();
            case RED_HAT -> "/usr/lib64";
            case ARCH, ALPINE -> "/usr/lib";
        };
        switch (family) {
            case DEBIAN -> image.link("/lib", "usr/lib").file("/etc/debian_version", "12");
            case DEBIAN_SPLIT_USR -> image.file("/etc/debian_version", "11");
            case RED_HAT -> image.directory(system).link("/lib", "usr/lib").link("/lib64", "usr/lib64");
            case ARCH -> image.link("/lib", "usr/lib").link("/lib64", "usr/lib").link("/usr/lib64", "lib");
            case ALPINE -> image.file("/etc/alpine-release", "3.20");
        }
        image.elf(loader, host.elf(FakeElf.library(HostPath.of(loader).name())))
                .elf("/bin/sh", host.elf(FakeElf.program(loader, "libc.so.6")));
        return system;
    }

    private static void add(FakeHost image, HostPlan host, HostPath path) {
        image.elf(path + ".0", host.elf(FakeElf.library(path.name()))).link(path.toString(), path.name() + ".0");
        if (path.name().startsWith("libGLX")) {
            image.link(path.parent() + "/libGLX_indirect.so.0", path.name());
        }
    }

    private void configure(FakeHost image, HostPlan host, String system, List<String> paths) {
        List<String> listed = new ArrayList<>(conf == Conf.ABSENT ? List.of() : LISTED);
        if (conf == Conf.INCLUDES) {
            image.file("/etc/ld.so.conf", "include /etc/ld.so.conf.d/*.conf\n")
                    .file("/etc/ld.so.conf.d/app.conf", String.join("\n", listed))
                    .file("/etc/ld.so.conf.d/system.conf", isDebian() ? system : "");
        } else if (conf == Conf.NO_INCLUDE) {
            image.file("/etc/ld.so.conf", String.join("\n", listed));
        }
        Collections.addAll(listed, system, "/usr/lib");
        int flags = host.arm() ? FakeCache.AARCH64 : FakeCache.X86_64;
        List<LdSoCache.Entry> entries = listed.stream()
                .flatMap(directory -> paths.stream().filter(path -> path.startsWith(directory + "/lib")))
                .map(path -> new LdSoCache.Entry(HostPath.of(path).name(), path, flags, 0))
                .toList();
        cache.ifPresent(format -> image.file("/etc/ld.so.cache", FakeCache.of(format, entries), "rw-r--r--"));
    }
}
