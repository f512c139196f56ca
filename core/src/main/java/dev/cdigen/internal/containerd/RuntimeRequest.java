package dev.cdigen.internal.containerd;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import java.util.List;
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
 * @param takesOver whether every runtime that runs NVIDIA's program is to run runc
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
        boolean takesOver) {
    public static final String DEFAULT_PROGRAM = "/usr/bin/nvidia-container-runtime";

    /** Refuses parts that contradict each other. */
    public RuntimeRequest {
        boolean aboutRuntime = setsDefault
                || runtimeClassFile.isPresent()
                || program.isPresent()
                || !name.equals(Keys.NVIDIA)
                || plainRunc
                || !devices.isEmpty();
        if (cdiOnly && (aboutRuntime || !cdi.orElse(true))) {
            throw Code.OPTION_INVALID.refusal(
                    Option.CDI_ONLY,
                    "it turns CDI on and adds no runtime, which the other options contradict",
                    "drop it, or those about the runtime and " + Option.CDI.with(false));
        }
        if (plainRunc && (program.isPresent() || !devices.isEmpty())) {
            throw Code.OPTION_INVALID.refusal(
                    Option.PLAIN_RUNC,
                    "it adds neither a program nor a device",
                    "drop it, or else " + Option.RUNTIME_PATH.mention() + ", " + Option.INJECT.mention());
        }
    }

    /** Returns the request that leaves GPUs to CDI alone, with or without a runtime {@code nvidia} that is plain runc. */
    public static RuntimeRequest forCdi(boolean withHandler, boolean takesOver) {
        return new RuntimeRequest(
                Keys.NVIDIA,
                Optional.empty(),
                /* setsDefault= */ false,
                Optional.empty(),
                Optional.empty(),
                /* cdiOnly= */ !withHandler,
                Optional.empty(),
                /* enablesCri= */ false,
                /* plainRunc= */ withHandler,
                List.of(),
                takesOver);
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
}
