package dev.cdigen.internal.generate;

import dev.cdigen.internal.discover.DriverLibrary;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.elf.MergeHook;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.GlobSet;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.spec.Hook;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** Builds the merge hook's command line for one host. */
final class MergeHookArguments {
    private static final ContainerPath USR_LIB = ContainerPath.of("/usr/lib");

    /**
     * The libraries that also get a link in {@code /usr/lib}, because musl, {@code ld} and DeepStream find them without
     * the cache. Each link slows the container's start.
     */
    private static final GlobSet LINKED = GlobSet.of(
            "libcuda.so*",
            "libnvidia-ml.so*",
            "libnvidia-ptxjitcompiler.so.1",
            "libnvcuvid.so*",
            "libnvidia-encode.so*");

    /** The hook's environment. Without one it could inherit the image's. */
    private static final List<String> ENV = List.of("LC_ALL=C");

    private MergeHookArguments() {}

    /** Returns the hook that completes {@code layout}. */
    static Hook hook(HostPath program, Inventory inventory, PreparedLayout layout) {
        List<String> args = new ArrayList<>(
                List.of(program.name(), MergeHook.REQUIRED, MergeHook.LIBRARIES, PreparedLayout.LIBRARIES.toString()));
        if (!inventory.libraries32().isEmpty()) {
            Collections.addAll(args, MergeHook.LIBRARIES_32, Inventory.DIRECTORY_32.toString());
        }
        // A management container makes nodes for the MIG devices that it creates, and WSL has none to limit.
        if (!inventory.sharedNodes().isEmpty()) {
            Collections.addAll(args, MergeHook.LIMIT_GPUS, MergeHook.KEEP_DEVICE_NODES);
        }
        ForwardCompatibility.of(inventory).ifPresent(compat -> args.addAll(compat.hookArguments()));
        layout.ownDirectories().forEach(path -> Collections.addAll(args, MergeHook.DIRECTORY, path.toString()));
        SortedMap<ContainerPath, ContainerPath> all = new TreeMap<>(layout.links());
        for (String name : linkedNames(inventory)) {
            all.put(USR_LIB.append(name), PreparedLayout.LIBRARIES.append(name));
            all.put(USR_LIB.append(inventory.triplet()).append(name), PreparedLayout.LIBRARIES.append(name));
        }
        all.forEach((path, target) -> Collections.addAll(args, MergeHook.LINK, target.toString(), path.toString()));
        return Hook.of("createContainer", program.toString(), args, ENV);
    }

    /** Returns the names in {@link #LINKED} that the driver has, and the driver libraries that those depend on. */
    private static Set<String> linkedNames(Inventory inventory) {
        Set<String> names = new TreeSet<>();
        inventory.libraries().stream()
                .map(DriverLibrary::name)
                .filter(LINKED::matches)
                .forEach(name -> addWithDependencies(name, inventory, names));
        return names;
    }

    private static void addWithDependencies(String name, Inventory inventory, Set<String> names) {
        for (DriverLibrary library : inventory.libraries()) {
            if (library.name().equals(name) && names.add(name)) {
                library.file()
                        .elf()
                        .orElseThrow()
                        .needed()
                        .forEach(needed -> addWithDependencies(needed, inventory, names));
            }
        }
    }
}
