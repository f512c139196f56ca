package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.engine.EngineConfig;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Checks that SELinux lets a confined container open the GPU's nodes. */
final class Selinux {
    private static final HostPath STATE = HostPath.of("/sys/fs/selinux");

    /** The booleans that allow it. Either is enough; the first allows less, and older policies lack it. */
    private static final List<String> BOOLEANS = List.of("container_use_xserver_devices", "container_use_devices");

    private Selinux() {}

    static List<Finding> check(Examination examination) throws IOException {
        VisibleHost host = examination.host();
        boolean hasGpu = examination.specs().hasGpus()
                || examination.driver().inventory().isPresent();
        if (!hasGpu || !host.peekText(STATE.append("enforce")).startsWith("1") || !anyConfines(examination)) {
            return List.of();
        }
        List<String> off = new ArrayList<>();
        for (String name : BOOLEANS) {
            String value = host.peekText(STATE.append("booleans/" + name));
            if (value.startsWith("1")) {
                return List.of();
            }
            if (!value.isEmpty()) {
                off.add(name);
            }
        }
        return off.stream()
                .limit(1)
                .map(name -> Code.SELINUX_DEVICES_OFF.at(
                        STATE.append("booleans/" + name),
                        "SELinux keeps containers from opening the GPU, so NVML says \"Insufficient Permissions\"",
                        "allow it" + Advice.asRoot("setsebool -P " + name + " on")))
                .toList();
    }

    private static boolean anyConfines(Examination examination) {
        return examination.engines().isEmpty()
                || examination.engines().stream()
                        .flatMap(engine -> engine.config().stream())
                        .anyMatch(EngineConfig::usesSelinux);
    }
}
