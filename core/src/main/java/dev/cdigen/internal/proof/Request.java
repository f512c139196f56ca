package dev.cdigen.internal.proof;

import dev.cdigen.internal.engine.EngineConfig;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.runtime.RuntimeProgram;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * One way of asking an engine for GPUs.
 *
 * @param options those of the client's {@code run}
 * @param obstacle why it cannot be tried; empty if it can
 * @param isToolkits whether NVIDIA's toolkit serves it, and not what setup installed
 */
record Request(List<String> options, String obstacle, boolean isToolkits) {

    static Request of(String... options) {
        return new Request(List.of(options), "", false);
    }

    /** Returns a request by CDI name. Without a {@code kind} there is no spec. */
    static Request byCdiName(String kind, String name, EngineConfig config) {
        return of("--device", (kind.isEmpty() ? Prover.USUAL_KIND : kind) + "=" + name)
                .unless(kind.isEmpty(), "no spec defines a GPU")
                .unless(!config.cdiEnabled().value(), "the engine has CDI off, or is too old for it");
    }

    /** Returns a request by NVIDIA's variable, to the runtime that {@code flag} selects. */
    static Request byVariable(String flag, String runtime, String name) {
        return of(flag, runtime, "--env", "NVIDIA_VISIBLE_DEVICES=" + name);
    }

    /** Returns this one with an obstacle if {@code blocked}. The first obstacle counts. */
    Request unless(boolean blocked, String reason) {
        return blocked && obstacle.isEmpty() ? new Request(options, reason, isToolkits) : this;
    }

    /** Returns this one as served by a program, if that exists, which is either NVIDIA's or our stand-in for it. */
    Request servedBy(Optional<HostPath> program, VisibleHost host) throws IOException {
        Optional<Resolved> file = program.isEmpty() ? Optional.empty() : host.peek(program.get());
        boolean isOthers = file.isPresent()
                && host.attempt(() -> host.machine().read(file.get().path()))
                        .filter(RuntimeProgram::isOurs)
                        .isEmpty();
        return new Request(options, obstacle, isOthers);
    }
}
