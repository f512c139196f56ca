package dev.cdigen.internal.oci;

import dev.cdigen.internal.finding.FirstFew;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Spec;
import java.util.List;

/** A device, with the spec and the file that define it. */
public record Definition(SpecFile file, Spec spec, Device device) {
    public static List<Definition> allIn(SpecFile file) {
        return file.spec().stream()
                .flatMap(spec -> spec.devices().stream().map(device -> new Definition(file, spec, device)))
                .toList();
    }

    /** Returns {@code vendor/class=name}. */
    public String qualifiedName() {
        return spec.kind() + "=" + device.name();
    }

    public String location() {
        return file.locationOf(device);
    }

    /** Names the first few for a message. */
    static String summary(List<Definition> definitions) {
        return FirstFew.of(definitions.stream().map(Definition::qualifiedName).toList());
    }
}
