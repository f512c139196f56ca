package dev.cdigen.internal.generate;

import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.discover.Gpu;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Hook;
import java.util.List;
import java.util.Optional;

/** One way to give a container the driver's files and have its programs find the libraries, for one host. */
interface DriverLoader {
    /** Returns the loader that the options name. */
    static DriverLoader of(Inventory inventory, GenerateOptions options, PreparedStore store, Findings findings) {
        if (inventory.libraries().isEmpty()) {
            // Devices without libraries need no loader, only mounts of their few files.
            Layout layout = new Layout(inventory, findings);
            inventory.files().forEach(layout::offer);
            return () -> Layout.mounting(layout.actions()).build();
        }
        return switch (options.loader()) {
            case MOUNTS -> new MountsLoader(inventory, findings);
            case HOOKS -> new HooksLoader(inventory, options, findings);
            case ENV -> new EnvLoader(inventory, findings);
            case MERGE -> new MergeLoader(inventory, store, findings);
        };
    }

    /** Returns the mounts, hooks and variables that every device shares. */
    ContainerEdits sharedEdits();

    /** Returns the directory that must be written on the host along with the spec, if any. */
    default Optional<PreparedDirectory> hostFiles() {
        return Optional.empty();
    }

    /** Returns the hooks of a device that stands for {@code gpus}. */
    default List<Hook> deviceHooks(List<Gpu> gpus) {
        return List.of();
    }

    /** Adapts the user's {@code NAME=value}, which replaces the loader's variable of that name. */
    default String userVariable(String entry) {
        return entry;
    }
}
