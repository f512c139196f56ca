package dev.cdigen.cli;

import dev.cdigen.change.FileChange;
import dev.cdigen.doctor.Diagnosis;
import dev.cdigen.doctor.Proof;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.internal.text.Members;
import dev.cdigen.setup.SetupPlan;
import dev.cdigen.spec.Device;
import dev.cdigen.spec.Spec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Says in a few lines what {@code cdi setup} did. */
final class SetupSummary {
    /** The notes that setup prints. The doctor prints the others. */
    private static final Set<Code> PRINTED_NOTES = Set.of(
            Code.DOCKER_GPUS_UNAVAILABLE,
            Code.EDIT_NOT_UNDONE,
            Code.LOADER_FALLBACK,
            Code.POD_RUNTIME_MISSED,
            Code.SPEC_SET_ASIDE,
            Code.TOOLKIT_IN_USE);

    private final Report report;
    private final WriteFlags write;
    private final Set<String> reported = new HashSet<>();

    SetupSummary(Report report, WriteFlags write) {
        this.report = report;
        this.write = write;
    }

    /** Adds the findings that have not been reported yet, as the doctor repeats many of the plan's. */
    void addFindings(List<Finding> findings) {
        List<Finding> fresh = findings.stream()
                .filter(finding -> finding.severity() != Severity.NOTE
                        || PRINTED_NOTES.stream().anyMatch(code -> code.matches(finding)))
                .filter(finding -> !reported.contains(identity(finding)))
                .toList();
        fresh.forEach(finding -> reported.add(identity(finding)));
        report.add(fresh);
    }

    void preview(SetupPlan plan, boolean restart) {
        report.describe(plan.changes(), write);
        report.adviseRestart(plan.servicesToRestart(), write);
        if (plan.isNeeded() || (restart && !plan.servicesToRestart().isEmpty())) {
            report.noteChange(write);
        }
        if (plan.changes().isEmpty()) {
            report.print(plan.isNeeded() ? "would start or stop cdigen's units\n" : "nothing to change\n");
        }
        addMembers(plan, List.of());
    }

    void setUp(SetupPlan plan, SetupPlan done, boolean canUndo) {
        Spec spec = done.spec().orElseThrow();
        report.print(done.specFile().orElseThrow() + " offers " + spec.kind() + " to " + engines(done) + "\n");
        String files = "changed " + count(changedFiles(done)) + (canUndo ? "; `cdi setup --undo` puts them back" : "");
        outcome(plan, done, files, "nothing changed");
    }

    void undone(SetupPlan plan, SetupPlan done) {
        int removed = Report.removedFiles(done.changes()).size();
        String files = "restored " + count(changedFiles(done) - removed) + " and removed " + removed;
        outcome(plan, done, files, report.failed() ? "nothing more can be undone" : "nothing to undo");
    }

    void verdict(SetupPlan done, Diagnosis diagnosis, Optional<Proof> proof) {
        boolean kubernetes = done.isForKubernetes();
        // A plugin that was started a moment ago has not reached the kubelet yet.
        boolean pluginIsStarting = kubernetes && done.isNeeded();
        // An engine may be set up before it runs. The lines of the proof say that it was not tried.
        List<Finding> findings = Stream.concat(
                        diagnosis.findings().stream(), proof.stream().flatMap(made -> made.findings().stream()))
                .filter(finding -> !Code.PROOF_NOT_RUN.matches(finding))
                .filter(finding -> !(pluginIsStarting && Code.PLUGIN_UNREGISTERED.matches(finding)))
                .toList();
        addFindings(findings);
        proof.ifPresent(made -> ProofSummary.addTo(report, made));
        if (findings.stream().anyMatch(finding -> finding.severity() == Severity.ERROR)) {
            report.print("doctor: containers will not get the GPUs until the errors above are fixed\n");
            return;
        }
        boolean warned = findings.stream().anyMatch(finding -> finding.severity() == Severity.WARNING);
        report.print("doctor: " + (warned ? "no error found, but see the warnings above" : "no problem found") + "\n");
        boolean hasGpusFlag = findings.stream().noneMatch(Code.DOCKER_GPUS_UNAVAILABLE::matches);
        report.print("try: "
                + (kubernetes ? "kubectl describe node | grep nvidia.com/gpu" : testCommand(done, hasGpusFlag)) + "\n");
    }

    private void outcome(SetupPlan plan, SetupPlan done, String files, String idle) {
        List<String> restarted = new ArrayList<>(plan.servicesToRestart());
        restarted.removeAll(done.servicesToRestart());
        done.changes().forEach(change -> report.note(change, write));
        if (done.isNeeded() || !restarted.isEmpty()) {
            report.noteChange(write);
        }
        if (!done.changes().isEmpty()) {
            report.print(files + "\n");
        } else if (done.isNeeded()) {
            report.print("started or stopped cdigen's units\n");
        } else if (restarted.isEmpty()) {
            report.print(idle + "\n");
        }
        restarted.forEach(service -> report.print("restarted " + service + "\n"));
        report.adviseRestart(done.servicesToRestart(), write);
        addMembers(done, restarted);
    }

    private void addMembers(SetupPlan plan, List<String> restarted) {
        report.addMembers(Members.with("spec", plan.specFile())
                .and("engines", plan.engines())
                .and("restarted", restarted)
                .and("servicesToRestart", plan.servicesToRestart()));
    }

    private static long changedFiles(SetupPlan plan) {
        return plan.changes().stream().map(FileChange::name).distinct().count();
    }

    private static String count(long files) {
        return files + (files == 1 ? " file" : " files");
    }

    private static String engines(SetupPlan plan) {
        return plan.engines().isEmpty()
                ? "any engine"
                : String.join(", ", plan.engines()).replace(':', ' ');
    }

    /** Returns a command that tries a GPU. Only Docker and podman start a container in one short line. */
    private static String testCommand(SetupPlan plan, boolean hasGpusFlag) {
        Spec spec = plan.spec().orElseThrow();
        List<String> names = spec.devices().stream().map(Device::name).toList();
        String device = spec.kind() + "=" + (names.contains("all") ? "all" : names.get(0));
        boolean hasSmi = spec.edits().mounts().stream()
                .anyMatch(mount -> mount.containerPath().endsWith("/nvidia-smi"));
        String test = " ubuntu " + (hasSmi ? "nvidia-smi -L" : "ls /dev");
        if (hasGpusFlag && plan.engines().stream().anyMatch(engine -> engine.startsWith("docker"))) {
            return "docker run --rm --gpus all" + test;
        }
        return Stream.of("docker", "podman")
                .filter(program -> plan.enginesWithCdi().stream().anyMatch(engine -> engine.startsWith(program)))
                .findFirst()
                .map(program -> program + " run --rm --device " + device + test)
                .orElse("cdi list");
    }

    private static String identity(Finding finding) {
        return finding.code() + finding.location() + (finding.severity() == Severity.ERROR ? finding.message() : "");
    }
}
