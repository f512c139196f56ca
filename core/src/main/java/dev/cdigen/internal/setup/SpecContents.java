package dev.cdigen.internal.setup;

import dev.cdigen.internal.generate.PreparedStore;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a spec on the host gives to containers, for deciding whether it can be dropped or restored. */
final class SpecContents {
    private SpecContents() {}

    static Optional<Spec> read(HostPath file, Tree tree) throws IOException {
        return tree.text(file)
                .flatMap(text -> SpecFile.parse(text, file.toString()).spec());
    }

    /** Returns the files that a spec mounts or runs. */
    static Stream<String> hostFiles(Spec spec) {
        return edits(spec)
                .flatMap(edits -> Stream.concat(
                        edits.mounts().stream().map(Mount::hostPath),
                        edits.hooks().stream().map(Hook::path)));
    }

    /** Returns a spec's device names and variables, and those of its paths that exist and are not cdigen's own. */
    static List<String> usable(Spec spec, Tree tree) throws IOException {
        List<String> values = new ArrayList<>();
        spec.devices().forEach(device -> values.add(device.name()));
        edits(spec).forEach(edits -> values.addAll(edits.env()));
        Stream<String> nodes =
                edits(spec).flatMap(edits -> edits.deviceNodes().stream()).map(DeviceNode::path);
        for (String path : Stream.concat(hostFiles(spec), nodes).toList()) {
            if (path.startsWith("/")
                    && !PreparedStore.isPrepared(path)
                    && tree.find(HostPath.of(path)).isPresent()) {
                values.add(path);
            }
        }
        return values;
    }

    private static Stream<ContainerEdits> edits(Spec spec) {
        return Stream.concat(Stream.of(spec.edits()), spec.devices().stream().map(Device::edits));
    }
}
