package dev.cdigen.internal.containerd;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionValues;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What one {@code configure} asks for. The public {@code RuntimeOptions} builds it, and says what each part means.
 *
 * @param name the runtime's name
 * @param program its program, if one was named
 * @param setsDefault whether it is to be the default
 * @param runtimeClassFile where to write its RuntimeClass
 * @param cdi whether to turn CDI on, if that was said
 * @param cdiOnly whether to add no runtime
 * @param dropIn the file for the settings, if they do not go in place
 * @param enablesCri whether to turn CRI on where it is off
 * @param plainRunc whether the runtime is runc under another name
 * @param devices the CDI devices that every container of the runtime gets
 * @param otherPrograms the program that each of these other runtimes is to run
 */
public record RuntimeRequest(
        String name,
        Optional<String> program,
        boolean setsDefault,
        Optional<String> runtimeClassFile,
        Optional<Boolean> cdi,
        boolean cdiOnly,
        Optional<String> dropIn,
        boolean enablesCri,
        boolean plainRunc,
        List<String> devices,
        Map<String, String> otherPrograms) {
    public static final String DEFAULT_PROGRAM = "/usr/bin/nvidia-container-runtime";

    /** Refuses options that exclude each other, and names the two. */
    public RuntimeRequest {
        Map<String, Boolean> isGiven = new LinkedHashMap<>();
        isGiven.put(Option.INJECT.mention(), !devices.isEmpty());
        isGiven.put(Option.RUNTIME_PATH.mention(), program.isPresent());
        if (plainRunc) {
            refuseAny(isGiven, Option.PLAIN_RUNC, "adds a runtime with no program or device of its own");
        }
        if (cdiOnly) {
            isGiven.put(Option.PLAIN_RUNC.mention(), plainRunc);
            isGiven.put(Option.SET_AS_DEFAULT.mention(), setsDefault);
            isGiven.put(Option.RUNTIME_CLASS_FILE.mention(), runtimeClassFile.isPresent());
            isGiven.put(Option.RUNTIME_NAME.mention(), !name.equals(Keys.NVIDIA));
            isGiven.put(Option.CDI.with(false), !cdi.orElse(true));
            refuseAny(isGiven, Option.CDI_ONLY, "turns CDI on and adds no runtime");
        }
    }

    /** Returns the request that some options make. */
    public static RuntimeRequest of(OptionValues values) {
        return of(values, Map.of());
    }

    private static RuntimeRequest of(OptionValues values, Map<String, String> otherPrograms) {
        return new RuntimeRequest(
                values.get(Key.RUNTIME_NAME),
                values.find(Key.RUNTIME_PATH),
                values.get(Key.SET_AS_DEFAULT),
                values.find(Key.RUNTIME_CLASS_FILE),
                values.find(Key.CDI),
                values.get(Key.CDI_ONLY),
                values.find(Key.DROP_IN),
                values.get(Key.ENABLE_CRI),
                values.get(Key.PLAIN_RUNC),
                values.get(Key.INJECTED_DEVICES),
                otherPrograms);
    }

    /**
     * Returns the request that turns CDI on.
     *
     * @param withHandler whether to add the runtime {@code nvidia}, which is plain runc if there is no {@code program}
     * @param repointed the runtimes that are to run that program too
     */
    public static RuntimeRequest forCdi(boolean withHandler, Optional<String> program, List<String> repointed) {
        OptionValues handler = program.map(path -> OptionValues.NONE.with(Key.RUNTIME_PATH, path))
                .orElse(OptionValues.NONE.with(Key.PLAIN_RUNC, true));
        Map<String, String> others = new LinkedHashMap<>();
        repointed.forEach(name -> others.put(name, program.orElseThrow()));
        return of(withHandler ? handler : OptionValues.NONE.with(Key.CDI_ONLY, true), others);
    }

    public String binary() {
        return program.orElse(needsNvidiasRuntime() ? DEFAULT_PROGRAM : Keys.RUNC);
    }

    public boolean needsNvidiasRuntime() {
        return addsRuntime() && !plainRunc && devices.isEmpty();
    }

    public boolean addsRuntime() {
        return !cdiOnly;
    }

    public boolean wantsCdi() {
        return cdi.orElse(true);
    }

    boolean insistsOnCdi() {
        return cdi.orElse(cdiOnly);
    }

    private static void refuseAny(Map<String, Boolean> isGiven, Option mode, String meaning) {
        isGiven.forEach((other, given) -> {
            if (given) {
                throw Code.OPTION_INVALID.refusal(
                        mode, "it " + meaning + ", so it cannot be combined with " + other, "leave out one of the two");
            }
        });
    }
}
