package dev.cdigen.linker;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.Host;
import dev.cdigen.host.internal.Machine;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Works out what a spec does to dynamic linking, by reading files and running nothing. It takes specs from any
 * generator, and supposes that a container asks for all of a spec's devices.
 */
public final class Linker {
    private Linker() {}

    /**
     * Returns the faults that need no image to show: {@code link-is-mount}, {@code loader-foreign-libc} and
     * {@code loader-mixed-libc}.
     *
     * @param location what the findings call the spec, such as its path
     */
    public static List<Finding> check(Host host, Spec spec, String location) throws IOException {
        return SpecCheck.findings(Machine.of(host), Edits.of(spec), location);
    }

    /**
     * Returns what a container of {@code image} loads without the spec and with it. Links in the image are followed
     * as the container would follow them, so they never lead outside it.
     *
     * @param location what the findings call the spec, such as its path
     * @throws CdiException if the image's root is no directory, shows no sign of being a root, or lacks the program that was named
     */
    public static Prediction predict(Host host, Spec spec, String location, Image image) throws IOException {
        Machine files = ImageFiles.open(image);
        Edits edits = Edits.of(spec);
        Container before = Container.start(Machine.of(host), files, Edits.NONE);
        Container after = Container.start(Machine.of(host), files, edits);
        Optional<Program> program = Program.find(before.view(), image.program());

        Verdicts verdicts = new Verdicts(location, after);
        if (program.isEmpty()) {
            return new Prediction(Map.of(), Map.of(), verdicts.withoutLoader());
        }
        LdSo plain = new LdSo(before, program.get(), image.libraryPath());
        LdSo edited = new LdSo(after, program.get(), edits.libraryPath().orElse(image.libraryPath()));
        return new Prediction(
                plain.libraries(), after.starts() ? edited.libraries() : Map.of(), verdicts.compare(plain, edited));
    }
}
