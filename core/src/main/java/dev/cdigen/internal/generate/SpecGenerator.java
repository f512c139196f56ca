package dev.cdigen.internal.generate;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.DevNode;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Spec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Turns an inventory into a spec. The same inventory and options give the same spec. */
record SpecGenerator(Inventory inventory, GenerateOptions options, DriverLoader loader, Findings findings) {
    /** Keeps NVIDIA's runtime from injecting the GPU a second time. */
    private static final String NO_SECOND_INJECTION = "NVIDIA_VISIBLE_DEVICES=void";

    /** Returns the spec and adds to {@code findings}, or throws them all if one is an error. */
    Spec generate() {
        ContainerEdits.Builder edits = ContainerEdits.builder();
        ContainerEdits driver = loader.sharedEdits();
        driver.mounts().forEach(edits::addMount);
        driver.hooks().forEach(edits::addHook);
        env(driver).forEach(edits::addEnv);
        OptionChecks.reportUnused(options, findings);

        NamedDevices devices = new NamedDevices(options, loader, findings);
        List<DevNode> shared = sharedNodes();
        devices.addNodes(edits, shared);
        devices.reportGroups(Lists.concat(shared, NamedDevices.nodesOf(inventory.gpus(), inventory.devices())));
        Spec.Builder builder =
                Spec.builder(options.vendor() + "/" + options.deviceClass()).edits(edits.build());
        devices.of(inventory.gpus(), inventory.devices()).forEach(builder::addDevice);
        findings.requireNoErrors();
        return requireVersion(builder.build());
    }

    /** Returns the spec's variables. Of two entries with one name, the later wins. */
    private Collection<String> env(ContainerEdits driver) {
        List<String> entries = new ArrayList<>(List.of(NO_SECOND_INJECTION));
        entries.addAll(driver.env());
        options.env().forEach(entry -> entries.add(loader.userVariable(entry)));
        Map<String, String> byName = new LinkedHashMap<>();
        entries.forEach(entry -> byName.put(entry.substring(0, entry.indexOf('=')), entry));
        return byName.values();
    }

    /** Returns the shared nodes, and any device given as a mount, which as a mount could not be opened. */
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
                case V0_5_0 -> "numbered channels, and nodes whose host path is not their container path, need";
                default -> "any spec needs";
            };
            throw Code.OPTION_INVALID.refusal(
                    Option.MAX_VERSION,
                    reason + " CDI " + spec.version() + ", and at most " + options.maxVersion() + " is allowed",
                    "give " + Option.MAX_VERSION.with(spec.version()) + " if your engine reads it");
        }
        return spec;
    }
}
