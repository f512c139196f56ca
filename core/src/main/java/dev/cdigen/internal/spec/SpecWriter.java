package dev.cdigen.internal.spec;

import static dev.cdigen.internal.text.Members.with;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.Members;
import dev.cdigen.internal.text.Node;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.IntelRdt;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.NetDevice;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes a spec's fields in the specification's order, leaving out those that are empty. */
public final class SpecWriter {
    private final SpecFormat format;
    private final Map<List<String>, Node> optionLines = new HashMap<>();

    private SpecWriter(SpecFormat format) {
        this.format = format;
    }

    public static String write(Spec spec, SpecFormat format) {
        Members document = new SpecWriter(format).spec(spec);
        return format == SpecFormat.JSON ? document.toJson() : document.toYaml();
    }

    private Members spec(Spec spec) {
        return with("cdiVersion", spec.version())
                .and("kind", spec.kind())
                .unlessEmpty("annotations", spec.annotations())
                .and("devices", Lists.map(spec.devices(), this::device))
                .unlessEmpty("containerEdits", edits(spec.edits()));
    }

    private Members device(Device device) {
        return with("name", device.name())
                .unlessEmpty("annotations", device.annotations())
                .and("containerEdits", edits(device.edits()));
    }

    private Members edits(ContainerEdits edits) {
        return new Members()
                .unlessEmpty("env", edits.env())
                .unlessEmpty("deviceNodes", Lists.map(edits.deviceNodes(), this::deviceNode))
                .unlessEmpty("netDevices", Lists.map(edits.netDevices(), this::netDevice))
                .unlessEmpty("hooks", Lists.map(edits.hooks(), this::hook))
                .unlessEmpty("mounts", Lists.map(edits.mounts(), this::mount))
                .and("intelRdt", edits.intelRdt().map(this::intelRdt))
                .unlessEmpty("additionalGids", edits.additionalGids());
    }

    private Members deviceNode(DeviceNode node) {
        boolean hasNumbers = node.major() != 0 || node.minor() != 0;
        return with("path", node.path())
                .and("hostPath", node.hostPath())
                .and("type", node.type())
                .andIf(hasNumbers, "major", node.major())
                .andIf(hasNumbers, "minor", node.minor())
                .and("fileMode", node.fileMode())
                .and("permissions", node.permissions())
                .and("uid", node.uid())
                .and("gid", node.gid());
    }

    private Members netDevice(NetDevice device) {
        return with("hostInterfaceName", device.hostInterfaceName()).and("name", device.name());
    }

    private Members hook(Hook hook) {
        return with("hookName", hook.hookName())
                .and("path", hook.path())
                .unlessEmpty("args", hook.args())
                .unlessEmpty("env", hook.env())
                .and("timeout", hook.timeout());
    }

    private Members mount(Mount mount) {
        // Hundreds of mounts share a few sets of options, which on one line halve the file.
        Object options = format == SpecFormat.JSON
                ? optionLines.computeIfAbsent(mount.options(), Json::inline)
                : mount.options();
        return with("hostPath", mount.hostPath())
                .and("containerPath", mount.containerPath())
                .andIf(!mount.options().isEmpty(), "options", options)
                .and("type", mount.type());
    }

    private Members intelRdt(IntelRdt rdt) {
        return with("closID", rdt.closId())
                .and("l3CacheSchema", rdt.l3CacheSchema())
                .and("memBwSchema", rdt.memBwSchema())
                .and("schemata", rdt.schemata())
                .andIf(rdt.enableMonitoring(), "enableMonitoring", true);
    }
}
