package dev.cdigen.linker;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.Host;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.ldso.LinkPrediction;
import dev.cdigen.internal.ldso.LoadedFile;
import dev.cdigen.internal.ldso.SpecLinkCheck;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Predicts what a spec does to dynamic linking, by reading files and running nothing. It takes specs from any
 * generator, and assumes that a container asks for all of a spec's devices.
 */
public final class Linker {
    private Linker() {}

    /**
     * Returns the problems that do not depend on the image: {@code link-is-mount}, {@code loader-foreign-libc} and
     * {@code loader-mixed-libc}.
     *
     * @param location what the findings call the spec, such as its path
     * @throws IOException if a file of the host cannot be read
     */
    public static List<Finding> check(Host host, Spec spec, String location) throws IOException {
        return SpecLinkCheck.findings(Machine.of(host), spec, location);
    }

    /**
     * Returns what a container of {@code image} loads without the spec and with it. Links in the image are followed as
     * the container would follow them, so they never lead outside it.
     *
     * @param location what the findings call the spec, such as its path
     * @throws CdiException if the image's root is no directory, does not look like a root, or lacks the named program
     * @throws IOException if a file of the host or the image cannot be read
     */
    public static Prediction predict(Host host, Spec spec, String location, Image image) throws IOException {
        LinkPrediction result = LinkPrediction.of(Machine.of(host), spec, location, image);
        return new Prediction(libraries(result.before()), libraries(result.after()), result.findings());
    }

    private static Map<String, Library> libraries(Map<String, LoadedFile> files) {
        Map<String, Library> libraries = new HashMap<>();
        files.forEach((name, file) -> libraries.put(
                name,
                new Library(
                        file.path().toString(),
                        file.source().fromHost(),
                        file.source().path().toString())));
        return libraries;
    }
}
