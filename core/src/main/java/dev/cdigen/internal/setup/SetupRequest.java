package dev.cdigen.internal.setup;

import dev.cdigen.internal.host.Machine;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * What one run is asked. Whatever it leaves open stays as it was remembered.
 *
 * @param reset whether the remembered choices are forgotten first
 * @param gpus how many GPUs the host is meant to have
 * @param program this release's {@code cdi}, for a host that has none on its path
 */
public record SetupRequest(
        boolean reset,
        Optional<List<String>> engines,
        Optional<List<String>> skippedEngines,
        Optional<Boolean> kubernetes,
        Optional<Boolean> takeOver,
        Optional<Path> nvidiaSmi,
        SpecChoices spec,
        OptionalInt gpus,
        Optional<Path> program) {

    SetupChoices over(Optional<SetupRecord> record) {
        SetupChoices earlier =
                record.filter(unused -> !reset).map(SetupRecord::choices).orElse(SetupChoices.NONE);
        return new SetupChoices(
                engines.orElse(earlier.engines()),
                skippedEngines.orElse(earlier.skippedEngines()),
                kubernetes.orElse(earlier.kubernetes()),
                takeOver.orElse(earlier.takeOver()),
                nvidiaSmi.map(path -> path.toAbsolutePath().toString()).or(earlier::nvidiaSmi),
                earlier.spec().then(spec));
    }

    /** Returns the host as this run is to read it. */
    Machine reading(Machine host, SetupChoices choices) {
        return nvidiaSmi.map(host::withNvidiaSmi).map(Machine::of).orElseGet(() -> choices.withNvidiaSmi(host));
    }
}
