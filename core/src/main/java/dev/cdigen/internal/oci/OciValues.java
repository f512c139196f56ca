package dev.cdigen.internal.oci;

import dev.cdigen.internal.text.Node;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.IntelRdt;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.NetDevice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** CDI's values in the shape that the OCI runtime specification gives them. */
public final class OciValues {
    private static final int NO_LINE = 0;
    static final Node EMPTY_OBJECT = new Node.Mapping(NO_LINE, Map.of());
    private static final Node TRUE = new Node.Scalar(NO_LINE, Node.Kind.BOOLEAN, "true");

    private OciValues() {}

    /** Converts a node whose type and numbers are known. */
    static Node device(DeviceNode node, OptionalLong uid, OptionalLong gid) {
        Map<String, Node> device = new LinkedHashMap<>();
        device.put("path", string(node.path()));
        putNumbers(device, node);
        node.fileMode().ifPresent(mode -> device.put("fileMode", number(mode)));
        uid.ifPresent(id -> device.put("uid", number(id)));
        gid.ifPresent(id -> device.put("gid", number(id)));
        return object(device);
    }

    static Node allowRule(DeviceNode node) {
        Map<String, Node> rule = new LinkedHashMap<>();
        rule.put("allow", TRUE);
        putNumbers(rule, node);
        String access = node.permissions().orElse("rwm");
        if (!access.equals("none")) {
            rule.put("access", string(access));
        }
        return object(rule);
    }

    public static Node mount(Mount mount) {
        Map<String, Node> members = new LinkedHashMap<>();
        members.put("destination", string(mount.containerPath()));
        mount.type().ifPresent(type -> members.put("type", string(type)));
        members.put("source", string(mount.hostPath()));
        putStrings(members, "options", mount.options());
        return object(members);
    }

    public static Node hook(Hook hook) {
        Map<String, Node> members = new LinkedHashMap<>();
        members.put("path", string(hook.path()));
        putStrings(members, "args", hook.args());
        putStrings(members, "env", hook.env());
        hook.timeout().ifPresent(seconds -> members.put("timeout", number(seconds)));
        return object(members);
    }

    public static Node netDevice(NetDevice device) {
        return object(Map.of("name", string(device.name())));
    }

    public static Node intelRdt(IntelRdt rdt) {
        Map<String, Node> members = new LinkedHashMap<>();
        rdt.closId().ifPresent(id -> members.put("closID", string(id)));
        putStrings(members, "schemata", rdt.schemata().orElse(List.of()));
        rdt.l3CacheSchema().ifPresent(schema -> members.put("l3CacheSchema", string(schema)));
        rdt.memBwSchema().ifPresent(schema -> members.put("memBwSchema", string(schema)));
        if (rdt.enableMonitoring()) {
            members.put("enableMonitoring", TRUE);
        }
        return object(members);
    }

    public static Node string(String text) {
        return new Node.Scalar(NO_LINE, Node.Kind.STRING, text);
    }

    public static Node number(long value) {
        return new Node.Scalar(NO_LINE, Node.Kind.INTEGER, Long.toString(value));
    }

    public static Node list(List<Node> items) {
        return new Node.Sequence(NO_LINE, items);
    }

    public static Node object(Map<String, Node> members) {
        return new Node.Mapping(NO_LINE, members);
    }

    private static void putNumbers(Map<String, Node> members, DeviceNode node) {
        members.put("type", string(node.type().orElseThrow()));
        members.put("major", number(node.major()));
        members.put("minor", number(node.minor()));
    }

    private static void putStrings(Map<String, Node> members, String name, List<String> strings) {
        if (!strings.isEmpty()) {
            members.put(name, list(strings.stream().map(OciValues::string).toList()));
        }
    }
}
