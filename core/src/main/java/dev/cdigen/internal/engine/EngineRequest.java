package dev.cdigen.internal.engine;

import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.engine.EngineConfig.OciRuntime;
import dev.cdigen.internal.host.HostPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What an engine is to be configured for, beyond having CDI on.
 *
 * @param specDirectory a directory whose specs it must read
 * @param runtime where cdigen's runtime is; nothing while NVIDIA's toolkit serves, or where there is neither
 * @param wantsName whether it is to have a runtime named nvidia
 */
public record EngineRequest(HostPath specDirectory, Optional<HostPath> runtime, boolean wantsName) {
    static final String NAME = "nvidia";

    private static final HostPath STATIC_SPEC_DIR = HostPath.of("/etc/cdi");

    public static final EngineRequest USUAL = of(STATIC_SPEC_DIR);

    public static EngineRequest of(HostPath specDirectory) {
        return new EngineRequest(specDirectory, Optional.empty(), false);
    }

    public EngineRequest withName(boolean wanted) {
        return new EngineRequest(specDirectory, runtime, wanted);
    }

    /** Returns whether the config lacks a runtime that is wanted. One that exists may be in use, and stays. */
    boolean addsNameTo(EngineConfig config) {
        return wantsName
                && config.runtimes().stream().noneMatch(each -> each.name().equals(NAME));
    }

    /** Returns the runtimes that are plain runc under NVIDIA's names, as release 0.2.0 left them, and are to run ours. */
    List<OciRuntime> repointedIn(EngineConfig config) {
        return Lists.filter(config.runtimes(), each -> runtime.isPresent() && each.isPlainUnderNvidiasName());
    }

    String program() {
        return runtime.orElseThrow().toString();
    }

    /** Returns whether the directory goes first in a list. A later directory wins, and by convention /etc/cdi never does. */
    public boolean directoryGoesFirst() {
        return specDirectory.equals(STATIC_SPEC_DIR);
    }

    /** Returns a list of directories with the wanted one in its place. */
    public List<String> addedTo(List<String> directories) {
        List<String> all = new ArrayList<>(directories);
        all.add(directoryGoesFirst() ? 0 : all.size(), specDirectory.toString());
        return all;
    }
}
