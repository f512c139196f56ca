package dev.cdigen.internal.containerd;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.util.ArrayList;
import java.util.List;

/** The notes and warnings that come with a successful edit or a printed snippet. */
final class SettingsNotes {
    private SettingsNotes() {}

    /** Returns the notes on giving {@code target} to {@code configs}, which are as they were before. */
    static List<Finding> on(
            RuntimeRequest request,
            ConfigTree tree,
            List<EffectiveConfig> configs,
            TargetSettings target,
            String howToSelect) {
        List<Finding> notes = new ArrayList<>();
        if (!request.needsNvidiasRuntime()) {
            notes.addAll(takenOver(configs.get(configs.size() - 1), target));
        }
        String place = "runtime " + request.name();
        boolean isDefault = request.setsDefault()
                || configs.stream().allMatch(config -> config.defaultRuntime().equals(request.name()));
        if (!request.devices().isEmpty()) {
            notes.add(Code.RUNTIME_INJECTS_DEVICES.at(
                    place,
                    "every pod " + (isDefault ? "that names no other runtime" : "on this runtime") + " gets "
                            + String.join(", ", request.devices()) + ", whether it asks or not",
                    "after a driver change, run " + tree.job(Job.REFRESH_BASE_SPECS, List.of())
                            + (tree.root().equals(ConfigTree.DEFAULT_ROOT) ? ", as the boot unit does" : "")));
        } else if (request.wantsCdi()
                && configs.stream().noneMatch(config -> config.release().hasCdi())) {
            notes.add(Code.CONTAINERD_CDI_UNAVAILABLE.at(
                    Option.CONTAINERD_RELEASE,
                    "containerd 1.6 has no CDI, so pods get a GPU only through the NVIDIA runtime or "
                            + Option.INJECT.mention(),
                    "for CDI, upgrade to 1.7 or later and run this again"));
        }
        // Plain runc is there for pods that bring their own RuntimeClass.
        if (request.addsRuntime()
                && !request.plainRunc()
                && !isDefault
                && request.runtimeClassFile().isEmpty()) {
            notes.add(Code.RUNTIME_UNSELECTED.at(
                    place,
                    "it is not the default, so no pod will use it until a RuntimeClass selects it",
                    howToSelect));
        }
        return notes;
    }

    private static List<Finding> takenOver(EffectiveConfig config, TargetSettings target) {
        List<Finding> warnings = new ArrayList<>();
        for (String name : config.runtimes()) {
            List<String> key = Keys.runtime(name, Keys.BINARY);
            boolean injects =
                    target.baseSpec().isPresent() && target.all().containsKey(Keys.runtime(name, Keys.BASE_SPEC));
            if (config.isNvidia(name)
                    && !injects
                    && target.all().get(key) instanceof String program
                    && !NvidiaRuntime.isProgram(program)) {
                warnings.add(Code.RUNTIME_TAKEN_OVER.at(
                        config.locate(key),
                        "the runtime \"" + name + "\" now runs " + program
                                + ", so NVIDIA_VISIBLE_DEVICES alone gives no GPU",
                        "use a device plugin that answers with CDI names"));
            }
        }
        return warnings;
    }
}
