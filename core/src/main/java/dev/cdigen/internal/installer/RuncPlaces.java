package dev.cdigen.internal.installer;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.engine.GpusFlag;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.engine.ProgramPath;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.runtime.RuntimeProgram;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Where copies of the runtime named {@code runc} must go, so that an engine's shims find one before the real runc.
 *
 * @param missing the copies to add; none if there is an obstacle
 * @param obstacle a real runc that has no free directory before it
 */
record RuncPlaces(List<HostPath> missing, Optional<HostPath> obstacle) {
    static RuncPlaces of(Installation engine, ProgramFiles programs, VisibleHost host) throws IOException {
        List<HostPath> missing = new ArrayList<>();
        for (ProgramPath path : GpusFlag.runcPaths(engine)) {
            Optional<HostPath> first = path.find(RuntimeProgram.RUNC, host);
            if (first.isEmpty() || RuntimeProgram.isAt(first.get(), host)) {
                continue;
            }
            List<HostPath> earlier = path.directories()
                    .subList(0, path.directories().indexOf(first.get().parent()));
            Optional<HostPath> directory = Lists.first(earlier, each -> isFree(each, engine, programs));
            if (directory.isEmpty()) {
                return new RuncPlaces(List.of(), first);
            }
            missing.add(programs.entry(directory.get().append(RuntimeProgram.RUNC)));
        }
        return new RuncPlaces(missing, Optional.empty());
    }

    /** Root writes nothing in a rootless user's own directories. */
    private static boolean isFree(HostPath directory, Installation engine, ProgramFiles programs) throws IOException {
        return (engine.user().isEmpty() || ProgramFiles.USUAL_DIRECTORIES.contains(directory))
                && !programs.isReadOnly(directory)
                && !programs.exists(directory.append(RuntimeProgram.RUNC));
    }
}
