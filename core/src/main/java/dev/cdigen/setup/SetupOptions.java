package dev.cdigen.setup;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.host.Host;
import dev.cdigen.internal.setup.SetupRequest;
import dev.cdigen.internal.setup.SpecChoices;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;

/** What to ask of a {@link Setup}. Whatever is left open stays as an earlier set-up had it. Immutable. */
public final class SetupOptions {
    private final Values values;

    /** Changed only between being copied and being wrapped. */
    private static final class Values {
        boolean reset;
        Optional<List<String>> engines = Optional.empty();
        Optional<List<String>> skippedEngines = Optional.empty();
        Optional<Boolean> kubernetes = Optional.empty();
        Optional<Boolean> takeOver = Optional.empty();
        Optional<Path> nvidiaSmi = Optional.empty();
        SpecChoices spec = SpecChoices.NONE;
        OptionalInt gpus = OptionalInt.empty();
        Optional<Path> program = Optional.empty();
    }

    private SetupOptions(Values values) {
        this.values = values;
    }

    /** Returns the options that leave everything open. */
    public static SetupOptions defaults() {
        return new SetupOptions(new Values());
    }

    /** Says whether the remembered options are forgotten first, but for the number of GPUs. No edit is taken back. */
    public SetupOptions withReset(boolean reset) {
        return with(copy -> copy.reset = reset);
    }

    /** Names the engines to configure, such as {@code docker} or {@code containerd:1.7.24}. None means all that are found. */
    public SetupOptions withEngines(List<String> names) {
        return with(copy -> copy.engines = Optional.of(List.copyOf(names)));
    }

    /** Names the engines whose config must not be edited. The spec is still made to suit them. */
    public SetupOptions withSkippedEngines(List<String> names) {
        return with(copy -> copy.skippedEngines = Optional.of(List.copyOf(names)));
    }

    /** Says whether the device plugin runs, and containerd gets a handler {@code nvidia} on plain runc if it has none. */
    public SetupOptions withKubernetes(boolean wanted) {
        return with(copy -> copy.kubernetes = Optional.of(wanted));
    }

    /** Says whether each runtime that runs NVIDIA's is switched to plain runc, so that the toolkit can be removed. */
    public SetupOptions withTakeOver(boolean wanted) {
        return with(copy -> copy.takeOver = Optional.of(wanted));
    }

    /**
     * Says how many GPUs the doctor is to expect. By default it is the most that any set-up has seen.
     *
     * @throws CdiException if it is negative
     */
    public SetupOptions withExpectedGpus(int count) {
        if (count < 0) {
            throw Code.OPTION_INVALID.refusal(Option.EXPECTED_GPUS, count + " is negative", "give the number of GPUs");
        }
        return with(copy -> copy.gpus = OptionalInt.of(count));
    }

    /**
     * Takes those of {@code options} that differ from {@link GenerateOptions#defaults}, on top of any taken before. Setup
     * itself picks a loader and a CDI version, unless they are among them.
     *
     * @param evenIfDefault options to take in any case, such as {@link Option#LOADER}
     */
    public SetupOptions withSpec(GenerateOptions options, Set<Option> evenIfDefault) {
        return with(copy -> copy.spec = copy.spec.then(SpecChoices.of(options, evenIfDefault)));
    }

    /** As {@link Host#withNvidiaSmi}, but remembered. A later run uses it only on the local host. */
    public SetupOptions withNvidiaSmi(Path program) {
        return with(copy -> copy.nvidiaSmi = Optional.of(program));
    }

    /** Names {@code bin/cdi} in an unpacked archive, for the boot units of a host that has no {@code cdi} on its path. */
    public SetupOptions withProgram(Path launcher) {
        return with(copy -> copy.program = Optional.of(launcher.toAbsolutePath().normalize()));
    }

    SetupRequest toRequest() {
        return new SetupRequest(
                values.reset,
                values.engines,
                values.skippedEngines,
                values.kubernetes,
                values.takeOver,
                values.nvidiaSmi,
                values.spec,
                values.gpus,
                values.program);
    }

    private SetupOptions with(Consumer<Values> change) {
        Values copy = new Values();
        copy.reset = values.reset;
        copy.engines = values.engines;
        copy.skippedEngines = values.skippedEngines;
        copy.kubernetes = values.kubernetes;
        copy.takeOver = values.takeOver;
        copy.nvidiaSmi = values.nvidiaSmi;
        copy.spec = values.spec;
        copy.gpus = values.gpus;
        copy.program = values.program;
        change.accept(copy);
        return new SetupOptions(copy);
    }
}
