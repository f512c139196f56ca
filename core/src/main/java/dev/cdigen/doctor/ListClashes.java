package dev.cdigen.doctor;

import dev.cdigen.discover.internal.CsvRow;
import dev.cdigen.discover.internal.TegraLists;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.internal.Glob;
import dev.cdigen.host.internal.HostPath;
import dev.cdigen.host.internal.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.tomlj.Toml;
import org.tomlj.TomlParseResult;

/** Finds a path that NVIDIA's runtime both mounts and links when it works from a Jetson's lists, with no spec. */
final class ListClashes {
    private static final HostPath RUNTIME_CONFIG = HostPath.of("/etc/nvidia-container-runtime/config.toml");
    private static final String MODE = "nvidia-container-runtime.mode";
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

    private ListClashes(Tree tree) {
        this.tree = tree;
    }

    static List<Finding> check(Survey survey) throws IOException {
        return survey.attempt(new ListClashes(new Tree(survey.machine()))::find).orElse(List.of());
    }

    private List<Finding> find() throws IOException {
        TomlParseResult config = Toml.parse(tree.text(RUNTIME_CONFIG).orElse(""));
        if (!List.of("auto", "csv").contains(setting(config, MODE, "auto"))) {
            return List.of();
        }
        HostPath directory = HostPath.ROOT.resolve(setting(config, LISTS, TegraLists.DIRECTORY));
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

    /** The runtime mounts what a row leads to. Of several rows, the one that names that very file is to blame. */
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
                link + " is a regular file, so NVIDIA's runtime mounts it and also makes it a link, and containers stop"
                        + " with \"device or resource busy\"",
                "make it a link again with `ln -sf " + GenerateLine.quoted(target) + " "
                        + GenerateLine.quoted(link.toString())
                        + "`; for a kind node, copy the driver with cdi kubernetes bundle, which keeps links");
    }

    private static String setting(TomlParseResult config, String key, String usual) {
        return config.get(key) instanceof String value ? value : usual;
    }
}
