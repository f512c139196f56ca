package dev.cdigen.cli;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.text.Members;
import dev.cdigen.registry.Registry;
import java.util.List;

final class ListCommand extends Action {
    private final SpecDirFlags specs = include(new SpecDirFlags());

    ListCommand() {
        super("list", "List the GPU names that containers can ask for.", "cdi list");
    }

    @Override
    void run(Report report) {
        Registry registry = specs.read();
        List<String> names = registry.deviceNames();
        report.add(registry.findings());
        if (names.isEmpty() && !report.failed()) {
            report.add(Code.SPEC_NONE.at(
                    "--spec-dir", "no spec defines a device", "set the host up" + Advice.asRoot(Job.SETUP.mention())));
        }
        names.forEach(name -> report.print(name + "\n"));
        List<Members> devices =
                Lists.map(names, name -> Members.with("name", name).and("file", registry.fileOf(name)));
        report.addMembers(Members.with("devices", devices));
    }
}
