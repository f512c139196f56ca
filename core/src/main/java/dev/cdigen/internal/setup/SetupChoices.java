package dev.cdigen.internal.setup;

import dev.cdigen.finding.Code;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.internal.state.DefaultsFile;
import dev.cdigen.internal.state.SetupRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The options of one run of setup or refresh. Those that it is given win over the {@link DefaultsFile}'s, and those over
 * the remembered ones.
 *
 * @param given what this run was asked
 * @param remembered what earlier runs were asked
 */
public record SetupChoices(OptionValues given, DefaultsFile file, OptionValues remembered) {
    /** Gathers the options, and adds the file's findings. Throws if the file has an error. */
    static SetupChoices of(OptionValues given, Optional<SetupRecord> record, Tree host, Findings findings)
            throws IOException {
        DefaultsFile file = DefaultsFile.read(host);
        findings.addAll(file.findings());
        findings.requireNoErrors();
        return new SetupChoices(
                given,
                file,
                record.filter(unused -> !given.get(Key.RESET))
                        .map(SetupRecord::chosen)
                        .orElse(OptionValues.NONE));
    }

    /** Returns the options that an earlier run stored. */
    static SetupChoices of(SetupRecord record) {
        return new SetupChoices(OptionValues.NONE, DefaultsFile.NONE, record.chosen());
    }

    OptionValues inForce() {
        return remembered.with(file.options()).with(given);
    }

    /**
     * Returns what the next record holds. A remembered value that the file also gives is the file's from now on, since
     * release 0.2.0 copied the file's options into the record.
     */
    OptionValues toRemember() {
        return remembered
                .only(key -> !remembered.find(key).equals(file.options().find(key)))
                .with(given.only(key -> key.scope() != Key.Scope.RUN));
    }

    /** Refuses to remember an option that would mean something else at boot. How long to wait changes no spec. */
    void requireSameAtBoot() {
        for (Key<?> key : given.keys()) {
            if (file.options().isSet(key) && !key.equals(Key.WAIT_TIMEOUT)) {
                throw Code.OPTION_INVALID.refusal(
                        DefaultsFile.PATH,
                        "this sets " + key.option().mention() + " too, and would win at boot",
                        "give it in one place only");
            }
        }
        inForce().requireAbsolutePaths();
    }

    /** Returns the spec's options, with those that setup has {@code picked} wherever the operator set none. */
    GenerateOptions generateOptions(OptionValues picked) {
        return OptionAccess.with(GenerateOptions.defaults(), picked.with(inForce()));
    }

    /** Returns the host with the chosen {@code nvidia-smi}. A file under another root never gets a program run. */
    Machine withNvidiaSmi(Machine host) {
        return (host.isLocal() ? inForce() : given)
                .find(Key.NVIDIA_SMI)
                .map(program -> Machine.of(host.withNvidiaSmi(Path.of(program))))
                .orElse(host);
    }

    /** Returns the engines to configure, as they were named. None means those that are found. */
    List<String> engines() {
        return inForce().get(Key.ENGINES);
    }

    List<String> skippedEngines() {
        return inForce().get(Key.SKIPPED_ENGINES);
    }

    boolean kubernetes() {
        return inForce().get(Key.KUBERNETES);
    }

    boolean takeOver() {
        return inForce().get(Key.TAKE_OVER);
    }
}
