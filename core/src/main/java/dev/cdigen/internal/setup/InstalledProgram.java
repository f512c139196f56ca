package dev.cdigen.internal.setup;

import dev.cdigen.internal.engine.ProgramPath;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The {@code cdi} that a host's units would run, and the units that came with it.
 *
 * @param launcher its {@code bin/cdi}, with every link followed
 * @param isOnPath whether systemd finds it by name
 * @param units the directory of its units
 */
record InstalledProgram(HostPath launcher, boolean isOnPath, HostPath units) {
    private static final List<HostPath> PACKAGED_UNITS =
            List.of(HostPath.of("/lib/systemd/system"), HostPath.of("/usr/lib/systemd/system"));

    /** Finds the one on the host's path, or else the {@code running} one if that lies on the host. */
    static Optional<InstalledProgram> find(VisibleHost host, Optional<Path> running) throws IOException {
        Optional<HostPath> onPath = ProgramPath.USUAL.find("cdi", host);
        Path root = host.machine().localPath(HostPath.ROOT).orElseThrow();
        Optional<HostPath> named = onPath.or(() ->
                running.filter(path -> path.startsWith(root)).map(path -> HostPath.of("/" + root.relativize(path))));
        Optional<Resolved> launcher = named.isEmpty() ? Optional.empty() : host.peek(named.get());
        if (launcher.isEmpty()) {
            return Optional.empty();
        }
        List<HostPath> places = new ArrayList<>(PACKAGED_UNITS);
        places.add(0, launcher.get().path().parent().parent().append("share/cdigen/systemd"));
        for (HostPath place : places) {
            if (host.peek(place.append(BootUnits.SERVICE)).isPresent()) {
                return Optional.of(new InstalledProgram(launcher.get().path(), onPath.isPresent(), place));
            }
        }
        return Optional.empty();
    }

    /** Returns whether systemd already has the units. Those of an archive must be copied. */
    boolean isPackaged() {
        return PACKAGED_UNITS.contains(units);
    }

    /** Returns a directory by which another user could swap the program that root is to run at each boot. */
    Optional<HostPath> findUnsafeDirectory(VisibleHost host) throws IOException {
        long root =
                host.peek(HostPath.of("/etc")).map(etc -> etc.status().uid()).orElse(0L);
        for (HostPath directory = launcher.parent(); !directory.isRoot(); directory = directory.parent()) {
            if (host.peek(directory)
                    .map(Resolved::status)
                    .filter(status -> status.uid() != root || (status.mode() & 0002) != 0)
                    .isPresent()) {
                return Optional.of(directory);
            }
        }
        return Optional.empty();
    }
}
