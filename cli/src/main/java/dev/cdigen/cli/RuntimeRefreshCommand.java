package dev.cdigen.cli;

import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "refresh",
        description =
                "Bring the base specs of configure --inject up to date with the driver. containerd is not restarted.",
        footer = "  cdi runtime refresh --check")
final class RuntimeRefreshCommand extends Action {
    @Mixin
    private ContainerdOptions target = new ContainerdOptions();

    @Mixin
    private WriteOptions write = new WriteOptions();

    @Override
    void run(Report report) throws IOException {
        if (!target.isPlainContainerd()) {
            throw ContainerdOptions.unsupported(
                    "--runtime", "only containerd has base specs", "leave it out; for k3s or RKE2, give --config");
        }
        report.write("containerd", target.containerd().refresh(), write);
    }
}
