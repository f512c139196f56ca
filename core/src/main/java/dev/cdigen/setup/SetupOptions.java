package dev.cdigen.setup;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.host.Host;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;
import dev.cdigen.internal.option.OptionValues;
import java.nio.file.Path;
import java.util.List;

/**
 * What to ask of a {@link Setup}. An option that is left unset comes from the host's {@code /etc/default/cdigen}, or else
 * stays as an earlier set-up had it. Immutable.
 */
public final class SetupOptions {
    static {
        OptionAccess.register(SetupOptions.class, options -> options.values, SetupOptions::new);
    }

    private final OptionValues values;

    private SetupOptions(OptionValues values) {
        this.values = values;
    }

    /** Returns the options that leave everything unset. */
    public static SetupOptions defaults() {
        return new SetupOptions(OptionValues.NONE);
    }

    /**
     * Says whether the remembered options are forgotten first, but for the number of GPUs. A take-over and the device
     * plugin's edits are then taken back, unless those options are set again.
     */
    public SetupOptions withReset(boolean reset) {
        return with(Key.RESET, reset);
    }

    /** Names the engines to configure, such as {@code docker} or {@code containerd:1.7.24}. None means all that are found. */
    public SetupOptions withEngines(List<String> names) {
        return with(Key.ENGINES, List.copyOf(names));
    }

    /** Names the engines whose config must not be edited. The spec is still made to suit them. */
    public SetupOptions withSkippedEngines(List<String> names) {
        return with(Key.SKIPPED_ENGINES, List.copyOf(names));
    }

    /** Says whether the device plugin runs, and the kubelet's engine gets the handler {@code nvidia} if it has none. */
    public SetupOptions withKubernetes(boolean wanted) {
        return with(Key.KUBERNETES, wanted);
    }

    /** Says whether cdigen's runtime takes the place of NVIDIA's programs, so that the toolkit can be removed. */
    public SetupOptions withTakeOver(boolean wanted) {
        return with(Key.TAKE_OVER, wanted);
    }

    /** Says whether every pod gets the GPUs that it names, and not only those that the kubelet allocated to it. */
    public SetupOptions withTrustPods(boolean trusted) {
        return with(Key.TRUST_PODS, trusted);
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
        return with(Key.EXPECTED_GPUS, count);
    }

    /**
     * Takes every option that is set in {@code options}, even to its default, on top of any taken before. Setup itself
     * picks a loader and a CDI version, unless they are among them.
     */
    public SetupOptions withSpec(GenerateOptions options) {
        return new SetupOptions(values.with(OptionAccess.valuesOf(options)));
    }

    /** As {@link Host#withNvidiaSmi}, but remembered. A later run uses it only on the local host. */
    public SetupOptions withNvidiaSmi(Path program) {
        return with(Key.NVIDIA_SMI, program.toAbsolutePath().toString());
    }

    private <T> SetupOptions with(Key<T> key, T value) {
        return new SetupOptions(values.with(key, value));
    }

    /** Returns whether {@code other} sets the same options to the same values. To set a default is to set it. */
    @Override
    public boolean equals(Object other) {
        return other instanceof SetupOptions that && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    /** Returns the options that are set, for people to read. */
    @Override
    public String toString() {
        return "SetupOptions" + values;
    }
}
