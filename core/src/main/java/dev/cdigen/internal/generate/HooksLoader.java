package dev.cdigen.internal.generate;

import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.discover.DriverFile;
import dev.cdigen.internal.discover.Gpu;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Hook;
import java.util.List;

/** Mounts the driver's files, and has NVIDIA's hooks make the links and rebuild the image's library cache. */
final class HooksLoader implements DriverLoader {
    private final Inventory inventory;
    private final NvidiaHooks hooks;
    private final Findings findings;

    HooksLoader(Inventory inventory, GenerateOptions options, Findings findings) {
        this.inventory = inventory;
        this.hooks = new NvidiaHooks(inventory, options, findings);
        this.findings = findings;
    }

    @Override
    public ContainerEdits sharedEdits() {
        Layout layout = new Layout(inventory, findings);
        HookLinks links = new HookLinks(inventory, findings);
        links.addTo(layout);
        List<DriverFile> actions = layout.actions();
        ContainerEdits.Builder edits = Layout.mounting(actions);
        hooks.createSymlinks(actions.stream()
                        .filter(action -> action.link().isPresent())
                        .toList())
                .ifPresent(edits::addHook);
        return edits.addHook(hooks.updateLdcache(links.folders())).build();
    }

    @Override
    public List<Hook> deviceHooks(List<Gpu> gpus) {
        List<DriverFile> links =
                gpus.stream().flatMap(gpu -> gpu.links().stream()).toList();
        return hooks.createSymlinks(links).stream().toList();
    }
}
