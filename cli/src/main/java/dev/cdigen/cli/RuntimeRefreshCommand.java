package dev.cdigen.cli;

import dev.cdigen.containerd.Containerd;
import dev.cdigen.finding.Code;
import java.io.IOException;

final class RuntimeRefreshCommand extends Action {
    private final EngineFlags target = include(new EngineFlags());

    private final WriteFlags write = include(new WriteFlags());

    RuntimeRefreshCommand() {
        super(
                "refresh",
                "Update what configure --inject wrote, after a driver change.%nNothing is restarted.",
                "cdi runtime refresh --check");
    }

    @Override
    void run(Report report) throws IOException {
        Containerd containerd = target.containerd()
                .orElseThrow(() -> Code.UNSUPPORTED.refusal(
                        "--runtime", "only containerd has base specs", "leave it out; for k3s or RKE2, give --config"));
        report.write(target.label(), containerd.refresh(), write);
    }
}
