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
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** Tells the merge loader's hook what to do on one host. */
final class MergeHookArguments {
    private static final ContainerPath USR_LIB = ContainerPath.of("/usr/lib");

    /** What musl, the link editor and DeepStream's absolute links seek without the cache. Each link costs start time. */
    private static final GlobSet LINKED = GlobSet.of(
            "libcuda.so*",
            "libnvidia-ml.so*",
            "libnvidia-ptxjitcompiler.so.1",
            "libnvcuvid.so*",
            "libnvidia-encode.so*");

    /** A hook with no environment of its own could inherit the image's. */
    private static final List<String> ENV = List.of("LC_ALL=C");

    private MergeHookArguments() {}

    /** Returns the hook, which also makes {@code links} to their targets. */
    static Hook hook(HostPath program, Inventory inventory, Map<ContainerPath, ContainerPath> links) {
        List<String> words =
                new ArrayList<>(List.of(program.name(), MergeHook.LIBRARIES, PreparedLayout.LIBRARIES.toString()));
        if (!inventory.libraries32().isEmpty()) {
            Collections.addAll(words, MergeHook.LIBRARIES_32, Inventory.DIRECTORY_32.toString());
        }
        // A management container makes nodes for the MIG devices that it creates, and WSL has none to limit.
        if (!inventory.sharedNodes().isEmpty()) {
            Collections.addAll(words, MergeHook.LIMIT_GPUS, MergeHook.KEEP_DEVICE_NODES);
        }
        words.addAll(ForwardCompatibility.hookArguments(inventory));
        SortedMap<ContainerPath, ContainerPath> all = new TreeMap<>(links);
        for (String name : linkedNames(inventory)) {
            all.put(USR_LIB.append(name), PreparedLayout.LIBRARIES.append(name));
            all.put(USR_LIB.append(inventory.triplet()).append(name), PreparedLayout.LIBRARIES.append(name));
        }
        all.forEach((path, target) -> Collections.addAll(words, MergeHook.LINK, target.toString(), path.toString()));
        return Hook.of("createContainer", program.toString(), words, ENV);
    }

    /** Returns the linked names, and those of the driver that they cannot load without. */
    private static Set<String> linkedNames(Inventory inventory) {
        Set<String> names = new TreeSet<>();
        inventory.libraries().stream()
                .map(DriverLibrary::name)
                .filter(LINKED::matches)
                .forEach(name -> addWithNeeds(name, inventory, names));
        return names;
    }

    private static void addWithNeeds(String name, Inventory inventory, Set<String> names) {
        for (DriverLibrary library : inventory.libraries()) {
            if (library.name().equals(name) && names.add(name)) {
                library.file().elf().orElseThrow().needed().forEach(needed -> addWithNeeds(needed, inventory, names));
            }
        }
    }
}
