package dev.cdigen.internal.spec;

import static dev.cdigen.spec.CdiVersion.V0_3_0;
import static dev.cdigen.spec.CdiVersion.V0_4_0;
import static dev.cdigen.spec.CdiVersion.V0_5_0;
import static dev.cdigen.spec.CdiVersion.V0_6_0;
import static dev.cdigen.spec.CdiVersion.V0_7_0;
import static dev.cdigen.spec.CdiVersion.V1_1_0;

import dev.cdigen.spec.CdiVersion;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Mount;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** What each version of the specification added, oldest first. From CDI 1.1.0's {@code specs-go/version.go}. */
public enum Feature {
    BASE(V0_3_0, "every spec"),
    MOUNT_TYPE(V0_4_0, "a mount's type"),
    NODE_HOST_PATH(V0_5_0, "a device node's hostPath"),
    DIGIT_NAME(V0_5_0, "a device name that starts with a digit"),
    ANNOTATIONS(V0_6_0, "an annotation"),
    DOTTED_CLASS(V0_6_0, "a dot in the class"),
    ADDITIONAL_GIDS(V0_7_0, "additionalGids"),
    INTEL_RDT(V0_7_0, "intelRdt"),
    RDT_SCHEMATA(V1_1_0, "intelRdt's schemata"),
    RDT_MONITORING(V1_1_0, "intelRdt's enableMonitoring"),
    NET_DEVICES(V1_1_0, "netDevices");

    private final CdiVersion since;
    private final String description;

    Feature(CdiVersion since, String description) {
        this.since = since;
        this.description = description;
    }

    /** Returns the feature as a message names it. */
    public String description() {
        return description;
    }

    public CdiVersion since() {
        return since;
    }

    /** Returns {@code version} if it has this feature. */
    public CdiVersion requireIn(CdiVersion version) {
        if (version.compareTo(since) < 0) {
            throw new InvalidValueException(
                    "cdiVersion is \"" + version + "\", but " + description + " needs " + since,
                    "set cdiVersion to " + since + " or later");
        }
        return version;
    }

    public static Feature newestIn(
            String kind, Map<String, String> annotations, List<Device> devices, ContainerEdits edits) {
        NavigableSet<Feature> used = new TreeSet<>(List.of(BASE));
        DOTTED_CLASS.addIf(kind.lastIndexOf('.') > kind.indexOf('/'), used);
        ANNOTATIONS.addIf(!annotations.isEmpty(), used);
        collect(edits, used);
        for (Device device : devices) {
            DIGIT_NAME.addIf(Character.isDigit(device.name().charAt(0)), used);
            ANNOTATIONS.addIf(!device.annotations().isEmpty(), used);
            collect(device.edits(), used);
        }
        return used.last();
    }

    private static void collect(ContainerEdits edits, Set<Feature> used) {
        for (Mount mount : edits.mounts()) {
            MOUNT_TYPE.addIf(mount.type().isPresent(), used);
        }
        for (DeviceNode node : edits.deviceNodes()) {
            NODE_HOST_PATH.addIf(node.hostPath().isPresent(), used);
        }
        ADDITIONAL_GIDS.addIf(!edits.additionalGids().isEmpty(), used);
        NET_DEVICES.addIf(!edits.netDevices().isEmpty(), used);
        edits.intelRdt().ifPresent(rdt -> {
            used.add(INTEL_RDT);
            RDT_SCHEMATA.addIf(rdt.schemata().isPresent(), used);
            RDT_MONITORING.addIf(rdt.enableMonitoring(), used);
        });
    }

    private void addIf(boolean condition, Set<Feature> used) {
        if (condition) {
            used.add(this);
        }
    }
}
