package dev.cdigen.internal.installer;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.discover.TegraLists;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.edit.Write;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.FirstFew;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.runtime.PodPolicy;
import dev.cdigen.internal.runtime.RuntimeProgram;
import dev.cdigen.internal.runtime.RuntimeSettings;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Keeps an installed runtime and its table up to date. It asks no engine, so it is quick enough for each boot. */
public final class RuntimeRenewal {
    private RuntimeRenewal() {}

    /** Plans this release's program for each copy in the usual directories, with the settings that it has. */
    public static RuntimeChange plan(VisibleHost host) throws IOException {
        ProgramFiles programs = new ProgramFiles(host, List.of());
        Optional<RuntimeSettings> installed = programs.settings();
        List<Write> writes = new ArrayList<>();
        for (HostPath path : installed.isPresent() ? programs.own() : List.<HostPath>of()) {
            if (!programs.isReadOnly(path.parent())) {
                writes.add(programs.install(path, programs.settingsOf(path).orElse(installed.orElseThrow())));
            }
        }
        return new RuntimeChange(
                installed.map(settings -> new TableFile(host, settings.table())), writes, List.of(), List.of());
    }

    /**
     * Plans the program at exactly these paths, for a system that configures its engines itself. Before the first
     * spec, the table is empty.
     *
     * @throws CdiException if another program has one of them
     */
    public static Transaction planAt(List<HostPath> paths, boolean trustPods, VisibleHost host) throws IOException {
        ProgramFiles programs = new ProgramFiles(host, List.of());
        TableFile table =
                TableFile.in(RuntimeInstaller.findSpecDirectory(host, List.of()).orElse(HostPath.of("/run/cdi")), host);
        List<Write> writes = new ArrayList<>(List.of(table.plan(false)));
        for (HostPath path : paths) {
            if (programs.exists(path) && !RuntimeProgram.isAt(path, host)) {
                throw Code.OPTION_INVALID.refusal(
                        path,
                        "this is another program",
                        "choose another directory, or replace NVIDIA's toolkit"
                                + Advice.asRoot(Job.SETUP.with(Option.SETUP_TAKE_OVER)));
            }
            RuntimeSettings settings =
                    RuntimeSettings.DEFAULTS.following(NvidiaRuntime.read(host.tree(), path.toString()));
            writes.add(
                    programs.install(path, settings.withTable(table.path()).withPods(new PodPolicy(false, trustPods))));
        }
        return Transaction.of(RuntimeProgram.RUNTIME, Lists.filter(writes, Write::isNeeded));
    }

    /**
     * Returns what is wrong with the runtime's files, and the pods that asked for a GPU and got none.
     *
     * @param expected what the host should have, by a plan that has nothing to do if it has
     * @param programFix what puts the programs right
     * @param fix what writes the table
     */
    public static List<Finding> check(VisibleHost host, RuntimeChange expected, String programFix, String fix)
            throws IOException {
        List<Finding> findings = new ArrayList<>();
        List<String> wrong = expected.programs().stream().map(Write::name).toList();
        if (!wrong.isEmpty()) {
            findings.add(Code.RUNTIME_STALE.at(
                    wrong.get(wrong.size() - 1),
                    "cdigen's runtime is missing, replaced or of another release: " + FirstFew.of(wrong),
                    programFix));
        }
        Optional<RuntimeSettings> installed = new ProgramFiles(host, List.of()).settings();
        if (installed.isEmpty()) {
            return findings;
        }
        TableFile table = new TableFile(host, installed.get().table());
        if (host.lacks(table.path())) {
            findings.add(Code.RUNTIME_FILE_MISSING.at(
                    table.path(), "this table is missing, so cdigen's runtime starts no container with a GPU", fix));
        } else if (table.isStale()) {
            findings.add(Code.RUNTIME_STALE.at(
                    table.path(), "this table of cdigen's runtime is out of date, as the specs have changed", fix));
        }
        findings.addAll(GpuUsers.withoutGpu(host, installed.get().pods()));
        return findings;
    }

    /** Returns the directories in which a killed run may have left temporary files. */
    public static List<HostPath> directories() {
        return Lists.concat(
                ProgramFiles.USUAL_DIRECTORIES,
                Lists.concat(
                        Diversions.DIRECTORIES, Lists.concat(TakeOver.HOOK_DIRECTORIES, List.of(TegraLists.COPIES))));
    }
}
