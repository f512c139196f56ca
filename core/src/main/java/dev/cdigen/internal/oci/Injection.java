package dev.cdigen.internal.oci;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.AbsolutePath;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.Members;
import dev.cdigen.internal.text.Node;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.NetDevice;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Applies devices' edits to one OCI config, as CDI 1.1.0's {@code pkg/cdi/container-edits.go} does.
 *
 * <p>Edits apply in the order of the request, with a spec's own once, before its first device. A variable, node or
 * mount replaces the one of the same name, path or destination, and mounts are then sorted by depth. Hooks and groups
 * are added once each. Engines differ in two ways: they leave a replaced variable in place before the new one, and
 * those on an older CDI do not copy a node's mode from the host.
 */
final class Injection {
    private static final String RULES = "linux.resources.devices";

    private record Edits(SpecFile file, ContainerEdits edits) {}

    private final OciConfig config;
    private final HostNodes hostNodes;
    private final UnaryOperator<Hook> hookEdit;
    private final List<Edits> all = new ArrayList<>();

    Injection(OciConfig config, HostNodes hostNodes, UnaryOperator<Hook> hookEdit) {
        this.hookEdit = hookEdit;
        this.config = config;
        this.hostNodes = hostNodes;
    }

    void apply(List<Definition> requested) throws IOException {
        Set<SpecFile> seen = new HashSet<>();
        for (Definition definition : requested) {
            if (seen.add(definition.file())) {
                all.add(new Edits(definition.file(), definition.spec().edits()));
            }
            all.add(new Edits(definition.file(), definition.device().edits()));
        }
        setEnv(collect(ContainerEdits::env));
        addNodes(completeNodes());
        for (NetDevice device : collect(ContainerEdits::netDevices)) {
            config.put("linux.netDevices", device.hostInterfaceName(), OciValues.netDevice(device));
        }
        addMounts(collect(ContainerEdits::mounts));
        OciValues.hooksByStage(
                        collect(ContainerEdits::hooks).stream().map(hookEdit).toList())
                .forEach((stage, hooks) -> addHooks("hooks." + stage, Lists.map(hooks, Node::of)));
        for (Edits each : all) {
            each.edits().intelRdt().ifPresent(rdt -> config.set("linux.intelRdt", OciValues.intelRdt(rdt)));
        }
        addGids(collect(ContainerEdits::additionalGids));
    }

    private <T> List<T> collect(Function<ContainerEdits, List<T>> part) {
        return Lists.flatMap(all, each -> part.apply(each.edits()));
    }

    /** Unlike CDI's library, this leaves out a hook that the config has, so that injecting twice does no more than once. */
    private void addHooks(String stage, List<Node> hooks) {
        List<String> existing = Lists.map(config.list(stage), Injection::commandOf);
        config.append(stage, Lists.filter(hooks, hook -> !existing.contains(commandOf(hook))));
    }

    private static String commandOf(Node hook) {
        return Lists.join(
                " ",
                List.of("path", "args"),
                key -> hook.member(key).map(Json::text).orElse(""));
    }

    private void setEnv(List<String> entries) {
        if (entries.isEmpty()) {
            return;
        }
        List<String> env = new ArrayList<>(config.texts("process.env"));
        Map<String, Integer> positions = new HashMap<>();
        for (int i = 0; i < env.size(); i++) {
            positions.put(variable(env.get(i)), i);
        }
        for (String entry : entries) {
            Integer position = positions.putIfAbsent(variable(entry), env.size());
            if (position == null) {
                env.add(entry);
            } else {
                env.set(position, entry);
            }
        }
        config.set("process.env", env);
    }

    private static String variable(String entry) {
        return entry.split("=", 2)[0];
    }

    private List<DeviceNode> completeNodes() throws IOException {
        Findings findings = new Findings();
        List<DeviceNode> nodes = new ArrayList<>();
        for (Edits each : all) {
            for (DeviceNode node : each.edits().deviceNodes()) {
                hostNodes.complete(node, each.file().locationOf(node), findings).ifPresent(nodes::add);
            }
        }
        findings.requireNoErrors();
        return nodes;
    }

    private void addNodes(List<DeviceNode> nodes) {
        if (nodes.isEmpty()) {
            return;
        }
        List<Members> devices = Lists.map(
                nodes,
                node -> OciValues.device(
                        node, owner(node.uid(), "process.user.uid"), owner(node.gid(), "process.user.gid")));
        config.set("linux.devices", replacing("linux.devices", "path", devices));
        List<DeviceNode> ruled = Lists.filter(
                nodes, node -> List.of("b", "c").contains(node.type().orElse("")));
        List<Members> rules = Lists.map(ruled, OciValues::allowRule);
        // A later rule can undo an earlier one, so only the last ones show that these have been added before.
        List<String> existing = Lists.map(config.list(RULES), Json::text);
        if (!existing.subList(Math.max(0, existing.size() - rules.size()), existing.size())
                .equals(Lists.map(rules, Json::text))) {
            config.append(RULES, rules);
        }
    }

    /** Returns a node's owner. The default is the container's user, so that this user can open it. */
    private OptionalLong owner(OptionalLong own, String field) {
        long user = config.number(field);
        return own.isEmpty() && user > 0 ? OptionalLong.of(user) : own;
    }

    private void addMounts(List<Mount> added) {
        if (added.isEmpty()) {
            return;
        }
        List<Node> mounts = replacing("mounts", "destination", Lists.map(added, OciValues::mount));
        // Sort parents first, since a parent that is mounted later would hide its children.
        mounts.sort(Comparator.comparingInt(mount -> depth(config.member(mount, "destination"))));
        config.set("mounts", mounts);
    }

    /** Counts the slashes of the cleaned path. */
    private static int depth(String destination) {
        boolean absolute = destination.startsWith("/");
        int names = AbsolutePath.names(ContainerPath.of(absolute ? destination : "/" + destination)
                        .toString())
                .size();
        return Math.max(names, 1) - (absolute ? 0 : 1);
    }

    /** Returns a list with each new item at its end, and without the first earlier item that has the same key. */
    private List<Node> replacing(String list, String key, List<Members> added) {
        List<Node> items = config.list(list);
        int existing = items.size();
        items.addAll(Lists.map(added, Node::of));
        Map<String, Deque<Integer>> positions = new HashMap<>();
        BitSet replaced = new BitSet();
        for (int i = 0; i < items.size(); i++) {
            Deque<Integer> same =
                    positions.computeIfAbsent(config.member(items.get(i), key), unused -> new ArrayDeque<>(1));
            if (i >= existing && !same.isEmpty()) {
                replaced.set(same.removeFirst());
            }
            same.addLast(i);
        }
        return IntStream.range(0, items.size())
                .filter(i -> !replaced.get(i))
                .mapToObj(items::get)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private void addGids(List<Long> gids) {
        String field = "process.user.additionalGids";
        Set<Long> missing = new LinkedHashSet<>(gids);
        missing.remove(0L);
        config.numbers(field).forEach(missing::remove);
        config.append(field, List.copyOf(missing));
    }
}
