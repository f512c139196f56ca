package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.engine.Engine;
import dev.cdigen.internal.engine.Installation;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.oci.LinkedDirectories;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Checks that each engine reads the directories that hold the specs. */
final class SpecLocation {
    private SpecLocation() {}

    static List<Finding> check(Examination examination) throws IOException {
        List<ExaminedSpec> specs = Lists.filter(
                Lists.concat(examination.specs().inForce(), examination.specs().unread()),
                spec -> spec.directory().isPresent());
        List<ExaminedEngine> engines = Lists.filter(
                examination.engines(), engine -> engine.specDirectories().isPresent());
        List<Finding> findings = new ArrayList<>();
        for (ExaminedSpec spec : specs) {
            for (ExaminedEngine engine : engines) {
                if (!engine.reads(spec.directory().orElseThrow()) && !hasItsOwn(engine, spec, examination)) {
                    findings.add(missed(engine, spec));
                }
            }
        }
        if (engines.isEmpty()) {
            findings.addAll(LinkedDirectories.check(
                    examination.host().machine(), examination.specs().directories()));
        }
        return findings;
    }

    /** Returns whether {@code other} is another engine's spec, and this engine has its own for the same devices. */
    private static boolean hasItsOwn(ExaminedEngine engine, ExaminedSpec other, Examination examination)
            throws IOException {
        Set<String> own = new HashSet<>();
        for (ExaminedSpec spec : examination.specs().inForce()) {
            if (engine.reads(spec.directory().orElseThrow())) {
                own.addAll(spec.deviceNames());
            }
        }
        for (ExaminedEngine reader : examination.engines()) {
            if (reader.reads(other.directory().orElseThrow())) {
                return own.containsAll(other.deviceNames());
            }
        }
        return false;
    }

    private static Finding missed(ExaminedEngine engine, ExaminedSpec spec) throws IOException {
        HostPath directory = spec.directory().orElseThrow();
        List<HostPath> links = engine.namesFor(directory);
        if (!links.isEmpty()) {
            return Findings.withSeverity(Severity.ERROR, LinkedDirectories.skipped(links.get(0)));
        }
        List<HostPath> read = engine.specDirectories().orElseThrow();
        Installation installation = engine.installation();
        String fix = !installation.has(Engine.Trait.FIXED_SPEC_DIRS)
                ? installation.configureAdvice(Option.ENGINE_SPEC_DIRECTORY.with(directory))
                : "add " + directory + " to " + engine.config().orElseThrow().specDirectoriesKey();
        return Code.SPEC_DIR_UNSCANNED.at(
                spec.file().name(),
                engine + " never reads this file, as it looks "
                        + (read.isEmpty() ? "in no directory" : "only in " + Phrases.some(read)),
                fix + (read.isEmpty() ? "" : ", or move the file"));
    }
}
