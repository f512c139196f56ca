package dev.cdigen.internal.runtime;

import dev.cdigen.internal.oci.OciValues;
import dev.cdigen.internal.text.Node;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Hook;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** One spec's or device's edits, as the table holds them: in OCI's shapes, and with nothing that is empty. */
final class TableEdits {
    private TableEdits() {}

    static Node of(ContainerEdits edits) {
        Map<String, Node> members = new LinkedHashMap<>();
        putList(members, "env", edits.env(), OciValues::string);
        putList(members, "nodes", edits.deviceNodes(), TableEdits::node);
        putList(members, "mounts", edits.mounts(), OciValues::mount);
        for (String stage :
                edits.hooks().stream().map(Hook::hookName).distinct().toList()) {
            List<Hook> hooks = edits.hooks().stream()
                    .filter(hook -> hook.hookName().equals(stage))
                    .toList();
            putList(members, stage, hooks, OciValues::hook);
        }
        List<Long> gids =
                edits.additionalGids().stream().filter(gid -> gid != 0).toList();
        putList(members, "additionalGids", gids, OciValues::number);
        Map<String, Node> interfaces = new LinkedHashMap<>();
        edits.netDevices().forEach(device -> interfaces.put(device.hostInterfaceName(), OciValues.netDevice(device)));
        if (!interfaces.isEmpty()) {
            members.put("netDevices", OciValues.object(interfaces));
        }
        edits.intelRdt().ifPresent(rdt -> members.put("intelRdt", OciValues.intelRdt(rdt)));
        return OciValues.object(members);
    }

    /** The program takes whatever is absent here from the host's node, when a container starts. */
    private static Node node(DeviceNode node) {
        Map<String, Node> members = new LinkedHashMap<>();
        members.put("path", OciValues.string(node.path()));
        members.put("hostPath", OciValues.string(node.hostPath().orElse(node.path())));
        node.type().ifPresent(type -> members.put("type", OciValues.string(type)));
        if (node.major() != 0 || node.type().filter("p"::equals).isPresent()) {
            members.put("major", OciValues.number(node.major()));
            members.put("minor", OciValues.number(node.minor()));
        }
        node.fileMode().ifPresent(mode -> members.put("fileMode", OciValues.number(mode)));
        node.uid().ifPresent(id -> members.put("uid", OciValues.number(id)));
        node.gid().ifPresent(id -> members.put("gid", OciValues.number(id)));
        String access = node.permissions().orElse("rwm");
        if (!access.equals("none")) {
            members.put("access", OciValues.string(access));
        }
        return OciValues.object(members);
    }

    private static <T> void putList(Map<String, Node> members, String name, List<T> items, Function<T, Node> shape) {
        if (!items.isEmpty()) {
            members.put(name, OciValues.list(items.stream().map(shape).toList()));
        }
    }
}
