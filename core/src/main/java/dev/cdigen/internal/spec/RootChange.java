package dev.cdigen.internal.spec;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.Spec;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Moves the paths of a spec from below one directory to below another, on the host or in the container.
 *
 * <p>Which paths move is as in {@code pkg/nvcdi/transform/root} of NVIDIA's toolkit 1.20.0.
 */
public final class RootChange {
    /** Whose paths are moved. */
    public enum Side {
        HOST,
        CONTAINER
    }

    private final Side side;
    private final HostPath from;
    private final HostPath to;

    public RootChange(Side side, String from, String to) {
        this.side = side;
        this.from = requireAbsolute(from);
        this.to = requireAbsolute(to);
    }

    private static HostPath requireAbsolute(String root) {
        if (!root.startsWith("/")) {
            throw Code.OPTION_INVALID.refusal(Quoted.of(root), "a root must be an absolute path", "write it from /");
        }
        return HostPath.of(root);
    }

    public Spec applyTo(Spec spec) {
        Spec.Builder moved =
                Spec.builder(spec.kind()).annotations(spec.annotations()).edits(move(spec.edits()));
        for (Device device : spec.devices()) {
            moved.addDevice(Device.of(device.name(), move(device.edits())).withAnnotations(device.annotations()));
        }
        // A node's new host path may need a later version than the spec declares.
        return moved.version(
                        Collections.max(List.of(spec.version(), moved.build().version())))
                .build();
    }

    private ContainerEdits move(ContainerEdits edits) {
        ContainerEdits.Builder moved = ContainerEdits.builder();
        edits.deviceNodes().forEach(node -> moved.addDeviceNode(move(node)));
        edits.hooks().forEach(hook -> moved.addHook(move(hook)));
        edits.mounts().forEach(mount -> moved.addMount(move(mount)));
        edits.env().forEach(moved::addEnv);
        edits.netDevices().forEach(moved::addNetDevice);
        edits.intelRdt().ifPresent(moved::intelRdt);
        edits.additionalGids().forEach(moved::addGid);
        return moved.build();
    }

    private DeviceNode move(DeviceNode node) {
        String path = move(Side.CONTAINER, node.path());
        String hostPath = move(Side.HOST, node.hostPath().orElse(node.path()));
        DeviceNode.Builder moved = DeviceNode.builder(path).major(node.major()).minor(node.minor());
        if (node.hostPath().isPresent() || !hostPath.equals(path)) {
            moved.hostPath(hostPath);
        }
        node.type().ifPresent(moved::type);
        node.fileMode().ifPresent(moved::fileMode);
        node.permissions().ifPresent(moved::permissions);
        node.uid().ifPresent(moved::uid);
        node.gid().ifPresent(moved::gid);
        return moved.build();
    }

    /**
     * Moves a hook's paths. Its program is a container path only for {@code startContainer}; its arguments are also for
     * {@code createContainer}.
     */
    private Hook move(Hook hook) {
        Side program = hook.hookName().equals("startContainer") ? Side.CONTAINER : Side.HOST;
        Side arguments = hook.hookName().equals("createContainer") ? Side.CONTAINER : program;
        List<String> args =
                hook.args().stream().map(word -> moveArgument(arguments, word)).toList();
        Hook moved = Hook.of(hook.hookName(), move(program, hook.path()), args, hook.env());
        return hook.timeout().isPresent() ? moved.withTimeout(hook.timeout().getAsLong()) : moved;
    }

    /** Moves an argument, or both halves of the {@code TARGET::PATH} that NVIDIA's hook takes. */
    private String moveArgument(Side owner, String word) {
        return Stream.of(word.split("::", 2)).map(half -> move(owner, half)).collect(Collectors.joining("::"));
    }

    private Mount move(Mount mount) {
        Mount moved = Mount.of(
                move(Side.HOST, mount.hostPath()), move(Side.CONTAINER, mount.containerPath()), mount.options());
        return mount.type().map(moved::withType).orElse(moved);
    }

    private String move(Side owner, String path) {
        boolean moves =
                owner == side && path.startsWith("/") && HostPath.of(path).startsWith(from);
        return moves ? to.append(HostPath.of(path).below(from)).toString() : path;
    }
}
