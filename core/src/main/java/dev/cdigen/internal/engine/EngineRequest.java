package dev.cdigen.internal.engine;

import dev.cdigen.internal.host.HostPath;
import java.util.ArrayList;
import java.util.List;

/**
 * What an engine is to be configured for, beyond having CDI on.
 *
 * @param specDirectory a directory whose specs it must read
 * @param takeOver whether what runs NVIDIA's runtime is switched to plain runc, so that the toolkit can be removed
 * @param wantsHandler whether pods are to have a handler named nvidia that is plain runc
 */
public record EngineRequest(HostPath specDirectory, boolean takeOver, boolean wantsHandler) {
    private static final HostPath STATIC_SPEC_DIR = HostPath.of("/etc/cdi");

    public static final EngineRequest USUAL = of(STATIC_SPEC_DIR, false);

    public static EngineRequest of(HostPath specDirectory, boolean takeOver) {
        return new EngineRequest(specDirectory, takeOver, false);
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
