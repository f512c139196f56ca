package dev.cdigen.discover.internal;

import dev.cdigen.discover.ExtraMount;
import dev.cdigen.finding.Code;
import dev.cdigen.host.internal.ContainerPath;
import dev.cdigen.host.internal.GapWatch;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Looks up what {@code --mount} and {@code --optional-mount} name. */
final class ExtraMounts {
    private ExtraMounts() {}

    static List<DriverFile> find(Search search, GapWatch watch) throws IOException {
        List<DriverFile> mounts = new ArrayList<>();
        for (ExtraMount mount : search.options().mounts()) {
            String option = mount.isOptional() ? "--optional-mount" : "--mount";
            HostPath path = watch.requirePath(option, mount.hostPath());
            ContainerPath target = target(option, mount.containerPath().orElse(path.toString()));
            Optional<Resolved> source = search.roots().findRecorded(option, path);
            if (source.isPresent()) {
                int gaps = watch.gaps().size();
                mounts.addAll(entries(search, search.roots().onHost(path.toString()), target, option + " " + path));
                if (watch.gaps().size() > gaps) {
                    throw Roots.notRecorded(option, path);
                }
            } else if (mount.isOptional()) {
                search.findings()
                        .add(Code.FILE_LEFT_OUT.at(
                                option, path + " does not exist on the host", "nothing is needed, as it is optional"));
            } else {
                search.findings()
                        .add(Code.OPTION_INVALID.at(
                                option,
                                path + " does not exist on the host",
                                "check the path, or use --optional-mount"));
            }
        }
        return mounts;
    }

    private static List<DriverFile> entries(Search search, Place place, ContainerPath target, String origin)
            throws IOException {
        List<Place> nodes = NodeDirectory.nodes(place);
        List<DriverFile> entries = new ArrayList<>();
        for (Place source : nodes.isEmpty() ? List.of(place) : nodes) {
            ContainerPath path = target.append(source.path().below(place.path()));
            entries.add(search.files()
                    .entry(path, source.find().orElseThrow(), origin)
                    .with(DriverFile.Trait.NAMED));
        }
        return entries;
    }

    private static ContainerPath target(String option, String path) {
        if (!path.startsWith("/") || ContainerPath.of(path).isRoot()) {
            throw Code.OPTION_INVALID.refusal(
                    option,
                    '"' + path + "\" is no place to mount anything in a container",
                    "write HOST[:CONTAINER], with an absolute path other than /; mounts are always read-only");
        }
        return ContainerPath.of(path);
    }
}
