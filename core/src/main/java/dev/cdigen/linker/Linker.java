package dev.cdigen.linker;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.ldso.DynamicProgram;
import dev.cdigen.internal.ldso.ImageFiles;
import dev.cdigen.internal.ldso.ImageVerdicts;
import dev.cdigen.internal.ldso.LdSo;
import dev.cdigen.internal.ldso.LinkingEdits;
import dev.cdigen.internal.ldso.SpecVerdicts;
import dev.cdigen.internal.ldso.StartedContainer;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.HashMap;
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
        return SpecVerdicts.findings(Machine.of(host), LinkingEdits.of(spec), location);
    }

    /**
     * Returns what a container of {@code image} loads without the spec and with it. Links in the image are followed
     * as the container would follow them, so they never lead outside it.
     *
     * @param location what the findings call the spec, such as its path
     * @throws CdiException if the image's root is no directory, shows no sign of being a root, or lacks the program that was named
     */
    public static Prediction predict(Host host, Spec spec, String location, Image image) throws IOException {
        Machine files = ImageFiles.open(image.root(), image.program().isPresent());
        LinkingEdits edits = LinkingEdits.of(spec);
        StartedContainer before = StartedContainer.start(Machine.of(host), files, LinkingEdits.NONE);
        StartedContainer after = StartedContainer.start(Machine.of(host), files, edits);
        Optional<DynamicProgram> program = DynamicProgram.find(before.view(), image.program());

        ImageVerdicts verdicts = new ImageVerdicts(location, after);
        if (program.isEmpty()) {
            return new Prediction(Map.of(), Map.of(), verdicts.withoutLoader());
        }
        LdSo plain = new LdSo(before, program.get(), image.libraryPath());
        LdSo edited = new LdSo(after, program.get(), edits.libraryPath().orElse(image.libraryPath()));
        return new Prediction(
                libraries(plain), after.starts() ? libraries(edited) : Map.of(), verdicts.compare(plain, edited));
    }

    private static Map<String, Library> libraries(LdSo loader) throws IOException {
        Map<String, Library> libraries = new HashMap<>();
        loader.libraries()
                .forEach((name, file) -> libraries.put(
                        name,
                        new Library(
                                file.path().toString(),
                                file.source().fromHost(),
                                file.source().path().toString())));
        return libraries;
    }
}
