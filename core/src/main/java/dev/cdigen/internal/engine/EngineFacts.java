package dev.cdigen.internal.engine;

import java.util.List;
import java.util.Optional;

/**
 * What holds for an engine on every host.
 *
 * @param name what users call it, such as {@code cri-o}
 * @param program the program whose {@code --version} gives the release; for k3s, that is its containerd
 * @param path where that program is installed
 * @param packages the names under which distributions package that program
 * @param rootlessTrace a path below a home directory which shows that this user runs the engine rootless; nothing if
 *     it cannot be run so
 */
public record EngineFacts(
        String name,
        String program,
        ProgramPath path,
        List<String> packages,
        Optional<String> rootlessTrace,
        CdiReleases cdiReleases) {}
