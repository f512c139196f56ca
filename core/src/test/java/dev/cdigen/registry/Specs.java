package dev.cdigen.registry;

import dev.cdigen.finding.Finding;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import java.util.List;

/** Small specs of the kind {@code example.com/gpu}. */
final class Specs {
    private Specs() {}

    /** Each device sets {@code FROM} to {@code origin}, which shows whose definition was used. */
    static Spec defining(String origin, String... devices) {
        Spec.Builder spec = Spec.builder("example.com/gpu");
        for (String device : devices) {
            spec.addDevice(Device.of(
                    device, ContainerEdits.builder().addEnv("FROM=" + origin).build()));
        }
        return spec.build();
    }

    static String yaml(String origin, String... devices) {
        return defining(origin, devices).text(SpecFormat.YAML);
    }

    /** Returns the text of a spec whose one device, {@code gpu}, has these edits, on line 4. */
    static String withEdits(String edits) {
        return "cdiVersion: 1.1.0\nkind: example.com/gpu\ndevices:\n- {name: gpu, containerEdits: {" + edits + "}}\n";
    }

    static List<String> texts(List<Finding> findings) {
        return findings.stream().map(Finding::toString).toList();
    }
}
