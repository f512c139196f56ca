package dev.cdigen.internal.discover;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.Glob;
import dev.cdigen.internal.host.GlobSet;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the desktop driver's libraries. There is no fixed list: they are those that carry the loaded version.
 *
 * <p>The rule and the X server's directories are those of NVIDIA's toolkit 1.20.0, in {@code pkg/nvcdi/driver-nvml.go}
 * and {@code internal/discover/graphics.go}.
 */
final class NvmlLibraries {
    /** Where 32-bit libraries may be, besides the directories that the host's loader knows. */
    private static final List<String> DIRECTORIES_32 = List.of(
            "/run/opengl-driver-32/lib",
            "/usr/lib/i386-linux-gnu",
            "/usr/lib/i386-linux-gnu/nvidia/current",
            "/usr/lib32",
            "/usr/local/nvidia/lib");

    /** Parts of the driver that have version numbers of their own. */
    private static final GlobSet SEPARATELY_VERSIONED = GlobSet.of("libnvidia-nvvm70.so.*", "libnvidia-api.so.*");

    /** EGL's platform libraries, which are released apart from the driver. */
    private static final String EGL_PLATFORMS = "libnvidia-egl-*.so.*";

    private static final List<String> X_SERVER =
            List.of("/usr/lib/xorg", "/usr/lib64/xorg", "/usr/X11R6/lib", "/usr/X11R6/lib64");
    private static final List<String> X_MODULES =
            List.of("modules/drivers", "modules/extensions", "modules/updates/drivers", "modules/updates/extensions");

    private final HostView host;
    private final DriverFiles files;
    private final Findings findings;
    private final List<RootedPath> directories;
    private final Set<String> taken = new HashSet<>();
    private final Set<HostPath> named = new HashSet<>();

    NvmlLibraries(HostView host, DriverFiles files, Findings findings) throws IOException {
        this.host = host;
        this.files = files;
        this.findings = findings;
        this.directories = host.libraryDirectories().all();
        for (RootedPath directory : host.libraryDirectories().named()) {
            named.add(directory.find().orElseThrow().path());
        }
    }

    void add(String version) throws IOException {
        for (RootedPath directory : directories) {
            if (addIn(directory, version)) {
                addIn(directory.append("vdpau"), version);
                addXModules(directory, version);
            }
        }
        if (!taken.contains("64 libcuda.so." + version)) {
            throw noLibcuda(version);
        }
        String nvml = "libnvidia-ml.so." + version;
        if (host.wants(HostPath.ROOT.append(nvml)) && !taken.contains("64 " + nvml)) {
            findings.add(Code.DRIVER_INCOMPLETE.at(
                    nvml,
                    "not in the library directories, so nvidia-smi and NVML will fail",
                    "install it, or leave utility out of " + Option.CAPABILITIES.mention()));
        }
    }

    /**
     * Returns the names in a directory that are libraries of the driver with this version. A library whose name has no such
     * version is of the release of the {@code libcuda} beside it, as in the directory of a cuda-compat package.
     */
    private static List<String> librariesOf(String version, RootedPath directory) throws IOException {
        List<String> names = directory.list();
        boolean ofAnotherRelease = !names.contains("libcuda.so." + version)
                && names.stream().anyMatch(name -> Glob.matches("libcuda.so.*.*", name));
        return names.stream()
                .filter(name -> name.endsWith(".so." + version)
                        || Glob.matches(EGL_PLATFORMS, name)
                        || (!ofAnotherRelease && SEPARATELY_VERSIONED.matches(name)))
                .filter(LibraryNames::isDriverOwn)
                .toList();
    }

    /** Returns whether the directory has any library of this version. */
    private boolean addIn(RootedPath directory, String version) throws IOException {
        boolean any = false;
        for (String name : librariesOf(version, directory)) {
            any |= add(directory.append(name)) && name.endsWith(".so." + version);
        }
        return any;
    }

    /** Adds a library, unless its name is taken. Returns whether it has an accepted word size. */
    private boolean add(RootedPath library) throws IOException {
        Optional<Resolved> file = library.findFile();
        Optional<Elf> elf = file.isEmpty() ? Optional.empty() : files.elf(file.get());
        // 32-bit libraries come only from a directory that the user named.
        if (elf.isEmpty()
                || (elf.get().bits() != 64
                        && !named.contains(library.parent().find().orElseThrow().path()))) {
            return false;
        }
        if (host.wants(library.path()) && taken.add(elf.get().bits() + " " + library.name())) {
            files.addChain(library, library.toString(), false);
            files.wantAliases(library);
            if (library.name().startsWith("libnvidia-allocator.so.")
                    && host.wants(library.sibling("gbm").path())) {
                files.offerLink(library, "gbm/nvidia-drm_gbm.so", "../" + library.name());
            }
        }
        return true;
    }

    private void addXModules(RootedPath directory, String version) throws IOException {
        List<RootedPath> candidates = new ArrayList<>(List.of(directory.append("nvidia/xorg")));
        Stream.concat(Stream.of(directory.append("xorg")), X_SERVER.stream().map(host.roots()::inDriver))
                .forEach(server -> X_MODULES.forEach(modules -> candidates.add(server.append(modules))));
        for (RootedPath candidate : candidates) {
            add(candidate.append("nvidia_drv.so"));
            if (!add(candidate.append("libglxserver_nvidia.so." + version))) {
                add(candidate.append("libglxserver_nvidia.so"));
            }
        }
    }

    private CdiException noLibcuda(String version) throws IOException {
        for (RootedPath directory : host.libraryDirectories().withLibcuda()) {
            for (String name : directory.list()) {
                if (Glob.matches("libcuda.so.*.*", name) && !name.endsWith(".so." + version)) {
                    return Code.DRIVER_MISMATCH.refusal(
                            directory.append(name),
                            "the loaded kernel module is version " + version + ", and this library is not",
                            "reboot after a driver upgrade, or name the matching libraries with "
                                    + Option.LIBRARY_SEARCH_PATHS.mention());
                }
            }
        }
        return Code.DRIVER_MISSING.refusal(
                host.roots().inDriver("/"),
                "no 64-bit ELF file libcuda.so." + version + " is in the library directories",
                "install the driver's libraries, or say where they are with " + Option.LIBRARY_SEARCH_PATHS.mention()
                        + " or " + Option.DRIVER_ROOT.mention());
    }

    /**
     * Adds the driver's 32-bit libraries, for Steam and Wine. They get a directory of their own in a container, since one
     * distribution keeps them in {@code /usr/lib}, where another keeps its 64-bit ones.
     */
    void add32Bit(String version) throws IOException {
        List<RootedPath> searched = new ArrayList<>(directories);
        DIRECTORIES_32.forEach(directory -> searched.add(host.roots().inDriver(directory)));
        for (RootedPath directory : searched) {
            // The listing is sorted, so a SONAME link comes before the versioned files and wins.
            for (String name : librariesOf(version, directory)) {
                if (host.takes(directory.append(name).path())) {
                    add32Bit(directory.append(name));
                }
            }
        }
    }

    private void add32Bit(RootedPath library) throws IOException {
        Optional<Resolved> file = library.findFile();
        Optional<Elf> elf = file.isEmpty() ? Optional.empty() : files.elf(file.get());
        String soname = elf.filter(found -> found.bits() == 32).map(Elf::soname).orElse("");
        if (Dependencies.isDriverLibrary(soname)) {
            // Wine's CUDA asks for the development name.
            for (String name : soname.equals(DriverLibrary.LIBCUDA) ? List.of(soname, "libcuda.so") : List.of(soname)) {
                files.offer(files.entry(Inventory.DIRECTORY_32.append(name), file.orElseThrow(), library.toString()));
            }
        }
    }
}
