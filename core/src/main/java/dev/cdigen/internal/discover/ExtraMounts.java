package dev.cdigen.internal.discover;

import dev.cdigen.discover.ExtraMount;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.GapWatch;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Looks up the mounts that the user asks for besides the driver. */
record ExtraMounts(HostView host, GapWatch watch, Findings findings) {

    List<DriverFile> find() throws IOException {
        List<DriverFile> mounts = new ArrayList<>();
        for (ExtraMount mount : host.options().mounts()) {
            Option option = mount.isOptional() ? Option.OPTIONAL_MOUNT : Option.MOUNTS;
            HostPath path = watch.requirePath(option, mount.hostPath());
            ContainerPath target = target(option, mount.containerPath().orElse(path.toString()));
            Optional<Resolved> source = host.roots().findRecorded(option, path);
            if (source.isPresent()) {
                int gaps = watch.gaps().size();
                mounts.addAll(entries(host.roots().onHost(path.toString()), target, option.with(path)));
                if (watch.gaps().size() > gaps) {
                    throw Roots.notRecorded(option, path);
                }
            } else if (mount.isOptional()) {
                findings.add(Code.FILE_LEFT_OUT.at(
                        option, path + " does not exist on the host", "nothing is needed, as it is optional"));
            } else {
                findings.add(Code.OPTION_INVALID.at(
                        option,
                        path + " does not exist on the host",
                        "check the path, or use " + Option.OPTIONAL_MOUNT.mention()));
            }
        }
        return mounts;
    }

    private List<DriverFile> entries(RootedPath place, ContainerPath target, String origin) throws IOException {
        DriverFiles files = new DriverFiles(host, findings);
        List<RootedPath> nodes = place.deviceNodes();
        return Lists.map(nodes.isEmpty() ? List.of(place) : nodes, source -> {
            ContainerPath path = target.append(source.path().below(place.path()));
            return files.entry(path, source.find().orElseThrow(), origin).with(DriverFile.Trait.NAMED);
        });
    }

    private static ContainerPath target(Option option, String path) {
        if (!path.startsWith("/") || ContainerPath.of(path).isRoot()) {
            throw Code.OPTION_INVALID.refusal(
                    option,
                    '"' + path + "\" is no place to mount anything in a container",
                    "write HOST[:CONTAINER], with an absolute path other than /; mounts are always read-only");
        }
        return ContainerPath.of(path);
    }
}
