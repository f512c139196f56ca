package dev.cdigen.cli;

import dev.cdigen.finding.Code;
import java.io.IOException;

final class RuntimeRefreshCommand extends Action {
    private final ContainerdOptions target = include(new ContainerdOptions());

    private final WriteOptions write = include(new WriteOptions());

    RuntimeRefreshCommand() {
        super(
                "refresh",
                "Bring the base specs of configure --inject up to date with the driver. containerd is not restarted.",
                "cdi runtime refresh --check");
    }

    @Override
    void run(Report report) throws IOException {
        if (!target.isPlainContainerd()) {
            throw Code.UNSUPPORTED.refusal(
                    "--runtime", "only containerd has base specs", "leave it out; for k3s or RKE2, give --config");
        }
        report.write("containerd", target.containerd().refresh(), write);
    }
}
