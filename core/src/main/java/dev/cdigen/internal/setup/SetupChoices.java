package dev.cdigen.internal.setup;

import dev.cdigen.internal.host.Machine;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What the operator has asked of setup, over all of its runs.
 *
 * @param engines those to configure, as they were named; none means those that are found
 * @param skippedEngines those whose config is somebody else's to edit
 * @param nvidiaSmi the program to ask in place of the host's own
 */
public record SetupChoices(
        List<String> engines,
        List<String> skippedEngines,
        boolean kubernetes,
        boolean takeOver,
        Optional<String> nvidiaSmi,
        SpecChoices spec) {
    static final SetupChoices NONE =
            new SetupChoices(List.of(), List.of(), false, false, Optional.empty(), SpecChoices.NONE);

    /** Returns the host with the chosen {@code nvidia-smi}. A file under another root never gets a program run. */
    Machine withNvidiaSmi(Machine host) {
        return nvidiaSmi.isPresent() && host.isLocal()
                ? Machine.of(host.withNvidiaSmi(Path.of(nvidiaSmi.get())))
                : host;
    }
}
