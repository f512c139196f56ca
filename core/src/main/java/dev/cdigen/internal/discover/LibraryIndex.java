package dev.cdigen.internal.discover;

import dev.cdigen.internal.discover.DriverFile.Trait;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.host.HostPath;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Chooses the names by which a container's loader should find the driver. Each costs mounts, and so start-up time. */
final class LibraryIndex {

    /** Names without a version that programs are known to load or link by. */
    private static final Set<String> UNVERSIONED =
            Set.of("libcuda.so", "libnvidia-ml.so", "libnvcuvid.so", "libnvidia-encode.so", "libnvidia-opticalflow.so");

    /** Path fragments of plugins, which are loaded by path and not by name. */
    private static final List<String> PLUGINS =
            List.of("/gstreamer-1.0/", "/libv4l/plugins/", "/xorg/", "/libglxserver_");

    private final Map<String, DriverFile> byName = new LinkedHashMap<>();

    /**
     * Indexes the driver's 64-bit libraries.
     *
     * @param requested the names that files and manifests ask for
     */
    LibraryIndex(List<DriverFile> files, Set<String> requested) {
        // Files in the Nix store come last: a store path is mounted whole, and may hold more than the driver.
        List<DriverFile> loadable = new ArrayList<>(files);
        loadable.removeIf(file -> file.elf().isEmpty() || file.elf().get().bits() != 64);
        loadable.sort(Comparator.comparing(file -> file.path().toString().startsWith(HostPath.NIX_STORE + "/")));
        // File names come before SONAMEs, because the host's link shows which of two versions is in use.
        for (DriverFile file : loadable) {
            String name = file.path().name();
            if (requested.contains(name)
                    || (LibraryNames.isLibrary(name) && isKnownAs(file, name) && !isPlugin(file))) {
                offer(name, file);
            }
        }
        for (DriverFile file : loadable) {
            String soname = file.soname();
            if (!soname.isEmpty() && !byName.containsKey(soname) && (requested.contains(soname) || !isPlugin(file))) {
                offer(soname, file);
            }
        }
    }

    private static boolean isKnownAs(DriverFile file, String name) {
        String soname = file.soname();
        return name.equals(soname)
                || name.equals(DriverLibrary.LIBCUDA)
                || UNVERSIONED.contains(name)
                || !LibraryNames.isDriverOwn(soname)
                || (file.is(Trait.NAMED) && file.link().isPresent());
    }

    static boolean isPlugin(DriverFile file) {
        return PLUGINS.stream().anyMatch(file.path().toString()::contains);
    }

    private void offer(String name, DriverFile file) {
        if (!byName.containsKey(name) && Dependencies.isDriverLibrary(name)) {
            byName.put(name, file);
        }
    }

    boolean hasLibcuda() {
        return byName.containsKey(DriverLibrary.LIBCUDA);
    }

    /** Returns {@code libcuda.so.1}, what it needs, what those need, and so on. */
    Set<String> neededByLibcuda() {
        Set<String> closure = new HashSet<>();
        Deque<String> queue = new ArrayDeque<>(List.of(DriverLibrary.LIBCUDA));
        while (!queue.isEmpty()) {
            String name = queue.removeFirst();
            DriverFile file = byName.get(name);
            if (closure.add(name) && file != null) {
                queue.addAll(file.elf().orElseThrow().needed());
            }
        }
        return closure;
    }

    List<DriverLibrary> toList() {
        Set<String> essential = neededByLibcuda();
        List<DriverLibrary> libraries = new ArrayList<>();
        byName.forEach((name, file) -> libraries.add(
                new DriverLibrary(name, file, essential.contains(name) || LibraryNames.isDesktopDriver(name))));
        libraries.sort(Comparator.comparing(DriverLibrary::name));
        return List.copyOf(libraries);
    }
}
