package dev.cdigen.generate.internal;

import dev.cdigen.discover.internal.DevNode;
import dev.cdigen.discover.internal.DriverFile;
import dev.cdigen.discover.internal.Inventory;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.internal.Findings;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Spec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Turns an inventory into a spec. The same inventory and options give the same spec. */
public final class SpecGenerator {
    /** Keeps NVIDIA's runtime from injecting the GPU a second time. */
    private static final String NO_SECOND_INJECTION = "NVIDIA_VISIBLE_DEVICES=void";

    private final Inventory inventory;
    private final GenerateOptions options;
    private final Findings findings;
    private final ContainerEdits.Builder edits = ContainerEdits.builder();
    private final List<String> env = new ArrayList<>(List.of(NO_SECOND_INJECTION));

    private SpecGenerator(Inventory inventory, GenerateOptions options, Findings findings) {
        this.inventory = inventory;
        this.options = options;
        this.findings = findings;
    }

    /** Returns the spec and adds to {@code findings}, or throws them all if one is an error. */
    public static Spec generate(Inventory inventory, GenerateOptions options, Findings findings) {
        findings.addAll(inventory.findings());
        return new SpecGenerator(inventory, options, findings).spec();
    }

    private Spec spec() {
        Optional<NvidiaHooks> hooks = options.loader() == Loader.HOOKS
                ? Optional.of(new NvidiaHooks(inventory, options, findings))
                : Optional.empty();
        Layout layout = new Layout(
                inventory.extraMounts().stream()
                        .filter(mount -> !mount.source().status().isDevice())
                        .toList(),
                findings);
        hooks.ifPresentOrElse(nvidia -> loadByHooks(layout, nvidia), () -> loadByMounts(layout));
        addEnv();

        NamedDevices devices = new NamedDevices(options, hooks, findings);
        List<DevNode> shared = sharedNodes();
        devices.addNodes(edits, shared);
        devices.reportGroups(
                Stream.concat(shared.stream(), inventory.gpus().stream().flatMap(gpu -> gpu.nodes().stream()))
                        .toList());
        Spec.Builder builder =
                Spec.builder(options.vendor() + "/" + options.deviceClass()).edits(edits.build());
        devices.of(inventory.gpus()).forEach(builder::addDevice);
        findings.requireNoErrors();
        return requireVersion(builder.build());
    }

    private void loadByMounts(Layout layout) {
        NameMounts loader = new NameMounts(inventory, options.loader() == Loader.ENV, findings);
        loader.addTo(layout);
        layout.actions().forEach(action -> edits.addMount(Layout.mount(action)));
        env.addAll(loader.env());
        if (options.hookPath().isPresent() || options.ldconfigPath().isPresent()) {
            findings.add(Code.OPTION_UNUSED.at(
                    "--loader",
                    "this loader runs no hook, so --nvidia-cdi-hook-path and --ldconfig-path do nothing",
                    "leave them out, or give --loader hooks"));
        }
    }

    private void loadByHooks(Layout layout, NvidiaHooks hooks) {
        HookLinks loader = new HookLinks(inventory, findings);
        loader.addTo(layout);
        List<DriverFile> actions = layout.actions();
        actions.stream()
                .filter(action -> action.link().isEmpty())
                .forEach(action -> edits.addMount(Layout.mount(action)));
        hooks.createSymlinks(actions.stream()
                        .filter(action -> action.link().isPresent())
                        .toList())
                .ifPresent(edits::addHook);
        edits.addHook(hooks.updateLdcache(loader.folders()));
    }

    private void addEnv() {
        for (String entry : options.env()) {
            boolean displacesDriver = options.loader() == Loader.ENV && entry.startsWith("LD_LIBRARY_PATH=");
            env.add(displacesDriver ? NameMounts.withDriverDirectory(entry) : entry);
        }
        Map<String, String> byName = new LinkedHashMap<>();
        env.forEach(entry -> byName.put(entry.substring(0, entry.indexOf('=')), entry));
        byName.values().forEach(edits::addEnv);
    }

    /** A device that the user asks to mount becomes a node, since a mounted one cannot be opened. */
    private List<DevNode> sharedNodes() {
        List<DevNode> nodes = new ArrayList<>(inventory.sharedNodes());
        inventory.extraMounts().stream()
                .filter(mount -> mount.source().status().isDevice())
                .forEach(mount -> nodes.add(new DevNode(mount.path(), mount.source())));
        return nodes;
    }

    private Spec requireVersion(Spec spec) {
        if (spec.version().compareTo(options.maxVersion()) > 0) {
            String reason = switch (spec.version()) {
                case V0_6_0 -> "a dot in the class needs";
                case V0_5_0 -> "nodes whose host path is not their container path need";
                default -> "any spec needs";
            };
            throw Code.OPTION_INVALID.refusal(
                    "--cdi-version",
                    reason + " CDI " + spec.version() + ", and at most " + options.maxVersion() + " is allowed",
                    "give --cdi-version " + spec.version() + " if your engine reads it");
        }
        return spec;
    }
}
