package dev.cdigen.generate.internal.loader;

import dev.cdigen.discover.internal.Inventory;
import dev.cdigen.finding.internal.Findings;
import dev.cdigen.host.internal.ContainerPath;
import dev.cdigen.host.internal.FileStatus;
import dev.cdigen.linker.internal.MergeHook;
import dev.cdigen.prepared.internal.PreparedDirectory;
import dev.cdigen.prepared.internal.PreparedEntry;
import dev.cdigen.prepared.internal.PreparedStore;
import dev.cdigen.spec.ContainerEdits;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Mounts directories that were prepared on the host, and has a small hook merge the driver into the image's cache. */
final class MergeLoader implements DriverLoader {
    /** Keeps the driver in a cache that the container's own {@code ldconfig} writes later. */
    private static final ContainerPath DROP_IN = ContainerPath.of("/etc/ld.so.conf.d/00-cdi-nvidia.conf");

    private static final String DROP_IN_ENTRY = "ld.so.conf";
    private static final String HOOK_RESOURCE = "/dev/cdigen/generate/internal/loader/" + MergeHook.PROGRAM + "-";

    private final Inventory inventory;
    private final Findings findings;
    private final PreparedLayout driver;
    private final PreparedDirectory directory;

    MergeLoader(Inventory inventory, PreparedStore store, Findings findings) {
        this.inventory = inventory;
        this.findings = findings;
        this.driver = new PreparedLayout(inventory, FileMounts.of(inventory, findings), store.canHoldHostFiles());
        SortedMap<String, PreparedEntry> entries = new TreeMap<>(driver.entries());
        String processor = inventory.triplet().substring(0, inventory.triplet().indexOf('-'));
        entries.put(MergeHook.PROGRAM, new PreparedEntry.Program(HOOK_RESOURCE + processor));
        String line32 = inventory.libraries32().isEmpty() ? "" : Inventory.DIRECTORY_32 + "\n";
        entries.put(DROP_IN_ENTRY, new PreparedEntry.TextFile(PreparedLayout.LIBRARIES + "\n" + line32));
        this.directory = store.directoryOf(entries);
    }

    @Override
    public ContainerEdits sharedEdits() {
        Layout layout = new Layout(inventory, findings);
        driver.mounts(directory.path()).forEach(layout::offer);
        layout.offer(PreparedLayout.mount(DROP_IN, directory.path().append(DROP_IN_ENTRY), FileStatus.Type.FILE));
        return Layout.mounting(layout.actions())
                .addHook(MergeHookArguments.hook(directory.path().append(MergeHook.PROGRAM), inventory, driver.links()))
                .build();
    }

    @Override
    public Optional<PreparedDirectory> hostFiles() {
        return Optional.of(directory);
    }
}
