package dev.cdigen.internal.oci;

import static dev.cdigen.internal.text.Members.with;

import dev.cdigen.internal.text.Members;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.IntelRdt;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.NetDevice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/** CDI's values in the shape that the OCI runtime specification gives them. */
public final class OciValues {
    private OciValues() {}

    /** Converts a node whose type and numbers are known. */
    static Members device(DeviceNode node, OptionalLong uid, OptionalLong gid) {
        return withNumbers(with("path", node.path()), node)
                .and("fileMode", node.fileMode())
                .and("uid", uid)
                .and("gid", gid);
    }

    static Members allowRule(DeviceNode node) {
        return withNumbers(with("allow", true), node).and("access", access(node));
    }

    /** Returns what the node's cgroup rule allows, if anything. */
    public static Optional<String> access(DeviceNode node) {
        return Optional.of(node.permissions().orElse("rwm")).filter(access -> !access.equals("none"));
    }

    public static Members mount(Mount mount) {
        return with("destination", mount.containerPath())
                .and("type", mount.type())
                .and("source", mount.hostPath())
                .unlessEmpty("options", mount.options());
    }

    /** Returns the hooks of each stage. */
    public static Map<String, List<Members>> hooksByStage(List<Hook> hooks) {
        return hooks.stream()
                .collect(Collectors.groupingBy(
                        Hook::hookName, LinkedHashMap::new, Collectors.mapping(OciValues::hook, Collectors.toList())));
    }

    private static Members hook(Hook hook) {
        return with("path", hook.path())
                .unlessEmpty("args", hook.args())
                .unlessEmpty("env", hook.env())
                .and("timeout", hook.timeout());
    }

    public static Members netDevice(NetDevice device) {
        return with("name", device.name());
    }

    public static Members intelRdt(IntelRdt rdt) {
        return with("closID", rdt.closId())
                .unlessEmpty("schemata", rdt.schemata().orElse(List.of()))
                .and("l3CacheSchema", rdt.l3CacheSchema())
                .and("memBwSchema", rdt.memBwSchema())
                .andIf(rdt.enableMonitoring(), "enableMonitoring", true);
    }

    private static Members withNumbers(Members members, DeviceNode node) {
        return members.and("type", node.type().orElseThrow())
                .and("major", node.major())
                .and("minor", node.minor());
    }
}
