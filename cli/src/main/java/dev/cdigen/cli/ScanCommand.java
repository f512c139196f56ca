package dev.cdigen.cli;

import dev.cdigen.Cdi;
import dev.cdigen.Scanned;
import dev.cdigen.discover.DiscoverOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** {@code cdi scan}. */
final class ScanCommand extends Action {
    private final Flag<Path> output = add(Flag.output("Write here, not to standard output."));

    private final DiscoverFlags discover =
            includeShowing(new DiscoverFlags(), "--mode", "--driver-root", "--csv.file", "--wait");

    private final HostFlags host = include(new HostFlags());

    private final WriteFlags write = include(new WriteFlags());

    ScanCommand() {
        super(
                "scan",
                "Record the host's driver and GPUs in one file.%nAnother machine can then read it with --snapshot.",
                "cdi scan --output host.json");
    }

    @Override
    void run(Report report) throws IOException {
        Optional<Path> file = outputFile(output, write);
        DiscoverOptions options = discover.options();
        Scanned result = Cdi.scan(host.host(), options);
        report.add(result.findings());
        if (file.isPresent()) {
            report.write(result.planWrite(file.get()), write);
        } else {
            report.printResult(result.text());
        }
    }
}
