package dev.cdigen.internal.spec;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.text.Node;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.IntelRdt;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.NetDevice;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Reads {@code containerEdits}, and warns of edits that engines load but that no runtime can carry out.
 *
 * <p>The field names are those of CDI 1.1.0's {@code specs-go/config.go}.
 */
record EditsReader(Problems problems, IdentityHashMap<Object, Integer> lines) {
    private static final List<String> EDITS =
            List.of("env", "deviceNodes", "netDevices", "hooks", "mounts", "intelRdt", "additionalGids");
    private static final List<String> NODE =
            List.of("path", "hostPath", "type", "major", "minor", "fileMode", "permissions", "uid", "gid");
    private static final List<String> NET_DEVICE = List.of("hostInterfaceName", "name");
    private static final List<String> HOOK = List.of("hookName", "path", "args", "env", "timeout");
    private static final List<String> MOUNT = List.of("hostPath", "containerPath", "options", "type");
    private static final List<String> RDT =
            List.of("closID", "l3CacheSchema", "memBwSchema", "schemata", "enableMonitoring", "enableCMT", "enableMBM");
    /** Fields of CDI 0.7 to 1.0, which 1.1.0 took out of every version. */
    private static final List<String> REMOVED_RDT = List.of("enableCMT", "enableMBM");
    /** Matches an octal mode written without its leading zero, such as 660, which engines read as decimal. */
    private static final Pattern OCTAL_WITHOUT_ZERO = Pattern.compile("[67][0-7][0-7]");
    /** Replaces a missing path, so that the node's other fields are still checked. */
    private static final String PLACEHOLDER_PATH = "/";

    /** Returns the valid part of a spec's or a device's edits. */
    ContainerEdits read(GoStruct owner) {
        ContainerEdits.Builder edits = ContainerEdits.builder();
        owner.find("containerEdits").ifPresent(node -> {
            GoStruct fields = new GoStruct(node, "containerEdits", EDITS, problems);
            fields.strings("env", Rules::requireEnv).forEach(edits::addEnv);
            each(fields.items("deviceNodes"), item -> Optional.of(deviceNode(item)), edits::addDeviceNode);
            each(fields.items("netDevices"), this::netDevice, edits::addNetDevice);
            each(fields.items("hooks"), this::hook, edits::addHook);
            each(fields.items("mounts"), this::mount, edits::addMount);
            fields.find("intelRdt").map(this::intelRdt).ifPresent(edits::intelRdt);
            fields.numbers("additionalGids", edits::addGid);
        });
        return edits.build();
    }

    private <T> void each(List<Node> items, Function<Node, Optional<T>> reader, Consumer<T> adder) {
        for (Node item : items) {
            reader.apply(item).ifPresent(value -> {
                lines.put(value, item.line());
                problems.check(item, () -> adder.accept(value));
            });
        }
    }

    private DeviceNode deviceNode(Node item) {
        GoStruct fields = new GoStruct(item, "a device node", NODE, problems);
        DeviceNode.Builder builder = DeviceNode.builder(fields.required("path").orElse(PLACEHOLDER_PATH));
        fields.string("hostPath", builder::hostPath);
        fields.string("type", builder::type);
        fields.number("major", builder::major);
        fields.number("minor", builder::minor);
        fields.number("fileMode", builder::fileMode);
        fields.string("permissions", builder::permissions);
        fields.number("uid", builder::uid);
        fields.number("gid", builder::gid);
        DeviceNode node = builder.build();
        warnIfRelative(fields, "path", node.path());
        node.hostPath().ifPresent(path -> warnIfRelative(fields, "hostPath", path));
        if (node.permissions().equals(Optional.of("none"))) {
            unusable(
                    fields.placeOf("permissions"),
                    "engines with version 1.1.0 or older of the CDI library refuse the permissions \"none\"",
                    "use r, w or m unless yours is newer");
        }
        if (fields.placeOf("fileMode") instanceof Node.Scalar mode
                && node.fileMode().isPresent()
                && OCTAL_WITHOUT_ZERO.matcher(mode.text()).matches()) {
            problems.add(
                    Code.SPEC_MISREAD,
                    mode.line(),
                    "engines read fileMode " + mode.text() + " as decimal",
                    "for mode 0" + mode.text() + " write " + Integer.parseInt(mode.text(), 8));
        }
        return node;
    }

    private Optional<NetDevice> netDevice(Node item) {
        GoStruct fields = new GoStruct(item, "a network device", NET_DEVICE, problems);
        Optional<String> onHost = fields.required("hostInterfaceName");
        Optional<String> name = fields.required("name");
        return onHost.flatMap(host -> name.map(inside -> NetDevice.of(host, inside)));
    }

    private Optional<Hook> hook(Node item) {
        GoStruct fields = new GoStruct(item, "a hook", HOOK, problems);
        Optional<String> stage = fields.required("hookName", Rules::requireHookName);
        Optional<String> path = fields.required("path");
        List<String> args = fields.strings("args", UnaryOperator.identity());
        List<String> env = fields.strings("env", Rules::requireEnv);
        Optional<Long> timeout = fields.number("timeout", Long::valueOf);
        path.ifPresent(program -> warnIfRelative(fields, "path", program));
        timeout.filter(seconds -> seconds <= 0)
                .ifPresent(seconds -> unusable(
                        fields.placeOf("timeout"),
                        "a timeout of " + seconds + " leaves the hook no time",
                        "remove it, or give it some seconds"));
        return stage.flatMap(name -> path.map(program -> Hook.of(name, program, args, env)))
                .map(hook -> timeout.map(hook::withTimeout).orElse(hook));
    }

    private Optional<Mount> mount(Node item) {
        int errors = problems.errors();
        GoStruct fields = new GoStruct(item, "a mount", MOUNT, problems);
        Optional<String> source = fields.required("hostPath");
        Optional<String> target = fields.required("containerPath");
        List<String> options = fields.strings("options", UnaryOperator.identity());
        Optional<String> type = fields.string("type");
        target.ifPresent(path -> warnIfRelative(fields, "containerPath", path));
        if (options.contains("bind") || options.contains("rbind") || type.equals(Optional.of("bind"))) {
            source.ifPresent(path -> warnIfRelative(fields, "hostPath", path));
        } else if (type.isEmpty() && errors == problems.errors()) {
            unusable(
                    item, "the mount has no type, and neither bind nor rbind among its options", "add the option bind");
        }
        return source.flatMap(from -> target.map(to -> Mount.of(from, to, options)))
                .map(mount -> type.map(mount::withType).orElse(mount));
    }

    private IntelRdt intelRdt(Node node) {
        GoStruct fields = new GoStruct(node, "intelRdt", RDT, problems);
        IntelRdt.Builder rdt = IntelRdt.builder().enableMonitoring(fields.isTrue("enableMonitoring"));
        fields.string("closID", rdt::closId);
        fields.string("l3CacheSchema", rdt::l3CacheSchema);
        fields.string("memBwSchema", rdt::memBwSchema);
        if (fields.find("schemata").isPresent()) {
            rdt.schemata(fields.strings("schemata", UnaryOperator.identity()));
        }
        for (String name : REMOVED_RDT) {
            fields.find(name)
                    .ifPresent(value -> problems.add(
                            Code.SPEC_UNUSABLE,
                            value.line(),
                            "engines built on CDI 1.1.0 or later refuse a spec with " + name
                                    + ", and cdigen does not apply it",
                            "remove it; from CDI 1.1.0, use enableMonitoring"));
        }
        return rdt.build();
    }

    private void warnIfRelative(GoStruct fields, String name, String path) {
        if (!path.startsWith("/")) {
            unusable(
                    fields.placeOf(name),
                    name + " " + Quoted.of(path) + " is not absolute",
                    "write the whole path, from /");
        }
    }

    private void unusable(Node node, String message, String fix) {
        problems.add(Code.SPEC_UNUSABLE, node.line(), message, fix);
    }
}
