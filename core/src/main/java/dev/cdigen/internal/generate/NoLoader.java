package dev.cdigen.internal.generate;

import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.spec.ContainerEdits;

/** For devices that have no library, whichever loader was asked for: their few files are plain mounts. */
record NoLoader(Inventory inventory, Findings findings) implements DriverLoader {
    @Override
    public ContainerEdits sharedEdits() {
        Layout layout = new Layout(inventory, findings);
        inventory.files().forEach(layout::offer);
        return Layout.mounting(layout.actions()).build();
    }
}
