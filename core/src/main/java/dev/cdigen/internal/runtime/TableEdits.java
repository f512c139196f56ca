package dev.cdigen.internal.runtime;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.oci.OciValues;
import dev.cdigen.internal.text.Members;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.DeviceNode;

/** One spec's or device's edits, as the table holds them: in OCI's shapes, and with nothing that is empty. */
final class TableEdits {
    private TableEdits() {}

    static Members of(ContainerEdits edits) {
        Members members = new Members()
                .unlessEmpty("env", edits.env())
                .unlessEmpty("nodes", Lists.map(edits.deviceNodes(), TableEdits::node))
                .unlessEmpty("mounts", Lists.map(edits.mounts(), OciValues::mount));
        OciValues.hooksByStage(edits.hooks()).forEach(members::and);
        Members interfaces = new Members();
        edits.netDevices().forEach(device -> interfaces.and(device.hostInterfaceName(), OciValues.netDevice(device)));
        return members.unlessEmpty("additionalGids", Lists.filter(edits.additionalGids(), gid -> gid != 0))
                .unlessEmpty("netDevices", interfaces)
                .and("intelRdt", edits.intelRdt().map(OciValues::intelRdt));
    }

    /** The program takes whatever is absent here from the host's node, when a container starts. */
    private static Members node(DeviceNode node) {
        boolean hasNumbers =
                node.major() != 0 || node.type().filter("p"::equals).isPresent();
        return Members.with("path", node.path())
                .and("hostPath", node.hostPath().orElse(node.path()))
                .and("type", node.type())
                .andIf(hasNumbers, "major", node.major())
                .andIf(hasNumbers, "minor", node.minor())
                .and("fileMode", node.fileMode())
                .and("uid", node.uid())
                .and("gid", node.gid())
                .and("access", OciValues.access(node));
    }
}
