package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.finding.Findings;
import java.io.IOException;
import java.util.List;

/** Every check, in the order in which findings of one severity are reported. */
public final class Checks {
    private static final List<Check> ALL = List.of(
            examination -> examination.driver().findings(),
            examination -> examination.specs().findings(),
            GpuChanges::checkXids,
            GpuChanges::checkLost,
            GpuChanges::checkSetupCount,
            MissingSpec::check,
            Check.ofEachSpec(SpecReaders::checkVersion),
            SpecReaders::checkLocations,
            Check.ofEachSpec(MountChecks::checkSources),
            Check.ofEachSpec(MountChecks::checkPreparedDriver),
            Check.ofEachSpec(MountChecks::checkLibraries),
            Check.ofEachSpec(StaleNodes::check),
            Check.ofEachSpec(NodeNumbers::check),
            Check.ofEachSpec(LateNodes::check),
            LateNodes::checkFurtherSpecs,
            Check.ofEachSpec(HookPrograms::check),
            Check.ofEachSpec(Completeness::check),
            Check.ofEachSpec(LibraryNeeds::check),
            Check.ofEachSpec(LoaderSafety::check),
            Check.ofEachSpec(Permissions::checkNodes),
            Check.ofEachSpec(Permissions::checkRootlessUsers),
            Check.ofEachSpec(Permissions::checkFiles),
            CsvLinkConflicts::check,
            GpuChanges::checkDevices,
            Check.ofEachEngine(EngineConfigCheck::check),
            Check.ofEachEngine(EngineConfigCheck::checkHooks),
            Check.ofEachEngine(NvidiaRuntimeSettings::check),
            OwnRuntime::check,
            KubeletResource::check,
            HookLogs::check,
            Selinux::check,
            // This one is last, because it reports what the others could not read.
            SkippedChecks::check);

    private Checks() {}

    public static List<Finding> runAll(Examination examination) throws IOException {
        Findings findings = new Findings();
        for (Check check : ALL) {
            findings.addAll(check.run(examination));
        }
        return examination.advised(findings.toList());
    }
}
