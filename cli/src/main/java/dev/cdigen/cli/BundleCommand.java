package dev.cdigen.cli;

import dev.cdigen.Cdi;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.host.Host;
import dev.cdigen.internal.bundle.Bundle;
import dev.cdigen.internal.bundle.BundleRequest;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.spec.Spec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** {@code cdi kubernetes bundle}. */
final class BundleCommand extends Action {
    private final Flag<Path> output = add(Flag.output("The archive to write.").required());

    private final Flag<Boolean> plugin = add(Flag.toggle(
            "--plugin",
            "Add a spec, the runtime, cdi with its Java, and cdi-start, which makes the node offer the GPU."));

    private final Flag<Boolean> toolkit = add(Flag.toggle(
            "--toolkit", "Add NVIDIA's runtime programs and their config.toml, in place of cdigen's runtime."));

    private final Flag<Path> spec =
            add(Flag.path("--spec FILE", "Add this CDI spec, what it mounts, and a runtime that applies it."));

    private final DiscoverFlags discover = includeShowing(new DiscoverFlags(), "--csv.file", "--exclude", "--mount");

    private final HostFlags host = includeShowing(new HostFlags(), "--root");

    private final WriteFlags write = include(new WriteFlags());

    BundleCommand() {
        super(
                "bundle",
                "Pack the driver's files for a kind node.%nExtract the tar archive at the node's root.",
                "cdi kubernetes bundle --output node.tar");
    }

    @Override
    void run(Report report) throws IOException {
        Path file = outputFile(output, write)
                .orElseThrow(() -> new UsageException("a bundle cannot go to standard output; give --output a file"));
        Host board = host.host();
        Optional<Spec> generated = Optional.empty();
        if (plugin.isOn() && !spec.isGiven()) {
            // The bundle reports what discovery finds, so the spec's findings would be repeats.
            GenerateOptions defaults = GenerateOptions.defaults().withDiscovery(discover.options());
            generated = Optional.of(Cdi.generate(board, defaults).spec());
        }
        BundleRequest request = new BundleRequest(discover.options(), toolkit.isOn(), spec.value(), generated);
        Bundle bundle = Bundle.collect(Machine.of(board), request, plugin.isOn() ? NodeKit.members() : List.of());
        report.add(bundle.findings());
        report.write(bundle.planWrite(file), write);
    }
}
