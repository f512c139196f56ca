package dev.cdigen.internal.state;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.option.OptionValues;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * All that a host remembers of its set-up. Refreshing and the doctor read it, and anyone may.
 *
 * @param chosen the options that the operator gave setup, over all of its runs
 * @param picked the options that setup worked out from the engines, which give way to the chosen ones
 * @param gpus how many GPUs the host is meant to have
 * @param editedEngines the engines whose undo record setup began, and whose edits its undo therefore removes
 */
public record SetupRecord(
        OptionValues chosen, OptionValues picked, HostPath specDirectory, int gpus, List<String> editedEngines) {
    public static final HostPath PATH = HostPath.of("/etc/cdigen/setup.json");

    /** The name of the GPUs' spec in the spec directory. */
    public static final String MAIN_SPEC = "nvidia.json";

    private static final Pattern FURTHER_SPEC = Pattern.compile("cdigen-[a-z]+\\.json");

    /**
     * Returns nothing if the host has not been set up.
     *
     * @throws CdiException if the record is damaged, or a later release's
     */
    public static Optional<SetupRecord> read(Tree host) throws IOException {
        return host.text(PATH).map(SetupRecordJson::read);
    }

    /** Returns the options that a refresh runs with. */
    public OptionValues options(DefaultsFile file) {
        return picked.with(chosen).with(file.options());
    }

    public SetupRecord withEditedEngines(List<String> engines) {
        return new SetupRecord(chosen, picked, specDirectory, gpus, engines);
    }

    /** Returns whether the file is named as those that setup keeps for devices other than the GPUs. */
    public static boolean isFurtherSpec(HostPath file) {
        return FURTHER_SPEC.matcher(file.name()).matches();
    }

    /** Returns the finding for a host that has only {@code present} GPUs, if that is too few. */
    public Optional<Finding> shortfall(int present) {
        return present >= gpus
                ? Optional.empty()
                : Optional.of(Code.GPU_MISSING.at(
                        PATH,
                        "the host was set up with " + gpus + (gpus == 1 ? " GPU" : " GPUs") + ", and now has "
                                + present,
                        "if one was taken out on purpose, set up with " + Option.EXPECTED_GPUS.with(present)
                                + ", or else look for Xid 79" + Advice.DRIVER_LOG));
    }
}
