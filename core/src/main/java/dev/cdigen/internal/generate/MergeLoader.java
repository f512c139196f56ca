package dev.cdigen.internal.generate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.edit.DirectoryEntry;
import dev.cdigen.internal.elf.MergeHook;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.spec.ContainerEdits;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Mounts directories that were prepared on the host, and has a small hook merge the driver into the image's cache. */
final class MergeLoader implements DriverLoader {
    /** The specs of 0.2.0 mount this entry in {@code /etc/ld.so.conf.d}, and stopped containers keep their mounts. */
    private static final String DROP_IN_ENTRY = "ld.so.conf";

    private static final String HOOK_RESOURCE = "/dev/cdigen/internal/generate/" + MergeHook.PROGRAM + "-";

    private final Inventory inventory;
    private final Findings findings;
    private final PreparedLayout driver;
    private final PreparedDirectory directory;

    MergeLoader(Inventory inventory, PreparedStore store, Findings findings) {
        this.inventory = inventory;
        this.findings = findings;
        this.driver = new PreparedLayout(inventory, FileMounts.of(inventory, findings), store);
        SortedMap<String, DirectoryEntry> entries = new TreeMap<>(driver.entries());
        String processor = inventory.triplet().substring(0, inventory.triplet().indexOf('-'));
        entries.put(MergeHook.PROGRAM, PreparedStore.program(HOOK_RESOURCE + processor));
        String line32 = inventory.libraries32().isEmpty() ? "" : Inventory.DIRECTORY_32 + "\n";
        String dropIn = PreparedLayout.LIBRARIES + "\n" + line32;
        entries.put(DROP_IN_ENTRY, text(dropIn));
        // An engine may store the hook's arguments for longer than the driver lasts, so the hook prefers these files.
        ForwardCompatibility.of(inventory)
                .ifPresent(compat -> entries.put(
                        PreparedLayout.entryName(PreparedLayout.LIBRARIES.append(compat.versionFile())),
                        text(compat.version() + "\n")));
        this.directory = store.directoryOf(entries);
    }

    private static DirectoryEntry text(String content) {
        return new DirectoryEntry.Content(content.getBytes(UTF_8), false);
    }

    @Override
    public ContainerEdits sharedEdits() {
        Layout layout = new Layout(inventory, findings);
        driver.mounts(directory.path()).forEach(layout::offer);
        return Layout.mounting(layout.actions())
                .addHook(MergeHookArguments.hook(directory.path().append(MergeHook.PROGRAM), inventory, driver))
                .build();
    }

    @Override
    public Optional<PreparedDirectory> hostFiles() {
        return Optional.of(directory);
    }
}
