package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.internal.discover.CsvRow;
import dev.cdigen.internal.discover.TegraLists;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.host.Glob;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Quoted;
import dev.cdigen.internal.toolkit.NvidiaRuntime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Checks for paths that NVIDIA's runtime, working from a Jetson's CSV lists, would both mount and link.
 *
 * <p>The links are those of NVIDIA's toolkit 1.20.0, in {@code internal/discover/symlinks.go}.
 */
final class CsvLinkConflicts {
    private static final String LISTS = "nvidia-container-runtime.modes.csv.mount-spec-path";

    /** A link that the runtime makes beside a {@code lib} row's file, whatever the host has at the link's path. */
    private record FixedLink(String besideGlob, String name) {}

    private static final List<FixedLink> FIXED_LINKS = List.of(
            new FixedLink("libcuda.so.*.*", "libcuda.so"),
            new FixedLink("libGLX_nvidia.so.*.*", "libGLX_indirect.so.0"),
            new FixedLink("libnvidia-opticalflow.so.*.*", "libnvidia-opticalflow.so"));

    private final Tree tree;
    private final Map<HostPath, CsvRow> mounts = new HashMap<>();
    private final Map<HostPath, String> linkTargets = new TreeMap<>();

    private CsvLinkConflicts(Tree tree) {
        this.tree = tree;
    }

    static List<Finding> check(Examination examination) throws IOException {
        List<Finding> findings = new ArrayList<>();
        VisibleHost host = examination.host();
        for (ExaminedEngine engine : examination.engines()) {
            for (NvidiaRuntime runtime : engine.nvidiaRuntimes()) {
                if (List.of("auto", "csv").contains(runtime.mode())) {
                    HostPath lists = HostPath.ROOT.resolve(runtime.string(LISTS, TegraLists.DIRECTORY));
                    host.attempt(() -> new CsvLinkConflicts(host.tree()).in(lists))
                            .ifPresent(findings::addAll);
                }
            }
        }
        return findings;
    }

    private List<Finding> in(HostPath directory) throws IOException {
        for (CsvRow row : TegraLists.stockRows(tree, directory)) {
            if (row.type().equals("lib") || row.type().equals("sym")) {
                for (HostPath path : tree.glob(HostPath.ROOT.append(row.path()))) {
                    tree.findFile(path).ifPresent(file -> add(row, path, file.path()));
                }
            }
        }
        List<Finding> findings = new ArrayList<>();
        linkTargets.forEach((link, target) -> {
            CsvRow row = mounts.get(link);
            if (row != null) {
                findings.add(clash(row, link, target));
            }
        });
        return findings;
    }

    /** Records a row's mount and links. Of several rows for one file, the one that names it directly is reported. */
    private void add(CsvRow row, HostPath listed, HostPath file) {
        if (listed.equals(file) || !mounts.containsKey(file)) {
            mounts.put(file, row);
        }
        for (FixedLink link : FIXED_LINKS) {
            if (row.type().equals("lib") && Glob.matches(link.besideGlob(), file.name())) {
                linkTargets.put(file.parent().append(link.name()), file.name());
            }
        }
    }

    private static Finding clash(CsvRow row, HostPath link, String target) {
        return Code.LINK_IS_MOUNT.at(
                row.location(),
                link + " should be a link and is a file, so under NVIDIA's runtime containers stop with"
                        + " \"device or resource busy\"",
                "for a kind node use " + Job.BUNDLE.mention() + ", or else make it a link again"
                        + Advice.asRoot("ln -sf " + Quoted.forShell(target) + " " + Quoted.forShell(link.toString())));
    }
}
