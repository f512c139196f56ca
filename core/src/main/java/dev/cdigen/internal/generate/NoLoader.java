package dev.cdigen.internal.generate;

import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.spec.ContainerEdits;

/** The loader for devices without libraries, whatever the options say. It mounts their few files. */
record NoLoader(Inventory inventory, Findings findings) implements DriverLoader {
    @Override
    public ContainerEdits sharedEdits() {
        Layout layout = new Layout(inventory, findings);
        inventory.files().forEach(layout::offer);
        return Layout.mounting(layout.actions()).build();
    }
}
