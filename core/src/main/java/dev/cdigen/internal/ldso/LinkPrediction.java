package dev.cdigen.internal.ldso;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.linker.Image;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The libraries that a program in an image resolves, by name, without a spec and with it.
 *
 * @param before empty if the image has no dynamic loader
 * @param after also empty if the container will not start
 */
public record LinkPrediction(Map<String, LoadedFile> before, Map<String, LoadedFile> after, List<Finding> findings) {
    /** Simulates both containers. Findings call the spec {@code location}. */
    public static LinkPrediction of(Machine host, Spec spec, String location, Image image) throws IOException {
        Machine files = ImageFiles.open(image.root(), image.program().isPresent());
        LinkingEdits edits = LinkingEdits.of(spec);
        SimulatedContainer before = SimulatedContainer.start(host, files, LinkingEdits.NONE);
        SimulatedContainer after = SimulatedContainer.start(host, files, edits);
        Optional<DynamicProgram> program = DynamicProgram.find(before.view(), image.program());
        ImageComparison comparison = new ImageComparison(location, after);
        if (program.isEmpty()) {
            return new LinkPrediction(Map.of(), Map.of(), comparison.withoutLoader());
        }
        LdSo plain = new LdSo(before, program.get(), image.libraryPath());
        LdSo edited = new LdSo(after, program.get(), edits.libraryPath().orElse(image.libraryPath()));
        return new LinkPrediction(
                plain.libraries(), after.starts() ? edited.libraries() : Map.of(), comparison.compare(plain, edited));
    }
}
