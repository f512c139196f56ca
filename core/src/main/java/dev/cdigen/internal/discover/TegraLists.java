package dev.cdigen.internal.discover;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.collect.Lists;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Finds and reads the Tegra lists. */
public final class TegraLists {
    public static final String DIRECTORY = "/etc/nvidia-container-runtime/host-files-for-container.d";

    /** Where a take-over keeps copies of the stock lists, for when they are removed with NVIDIA's toolkit. */
    public static final HostPath COPIES = HostPath.of("/etc/cdigen/lists");

    /**
     * The default lists, as in NVIDIA's toolkit 1.20.0 ({@code internal/platform-support/tegra/csv/csv.go}). Others,
     * such as JetPack 4's lists of the CUDA toolkit, are read only when named.
     */
    public static final List<String> STOCK = List.of("devices.csv", "drivers.csv", "l4t.csv");

    private TegraLists() {}

    /** Returns the stock lists that exist: the driver root's, or else the host's. */
    static List<RootedPath> stock(Roots roots) throws IOException {
        List<RootedPath> lists = new ArrayList<>();
        for (RootedPath directory : List.of(roots.inDriver(DIRECTORY), roots.onHost(DIRECTORY))) {
            for (String name : STOCK) {
                if (directory.append(name).find().isPresent()) {
                    lists.add(directory.append(name));
                }
            }
            if (!lists.isEmpty()) {
                break;
            }
        }
        return lists;
    }

    /** Returns the valid rows of the stock lists in {@code directory}. */
    public static List<CsvRow> stockRows(Tree host, HostPath directory) throws IOException {
        List<CsvRow> rows = new ArrayList<>();
        for (String name : STOCK) {
            HostPath list = directory.append(name);
            rows.addAll(CsvParser.parse(host.text(list).orElse(""), list.toString(), new Findings()));
        }
        rows.removeIf(row -> !row.hasKnownType());
        return rows;
    }

    /** Returns whether the options give lists to read in place of the stock ones. */
    static boolean areGiven(DiscoverOptions options) {
        return !options.csvFiles().isEmpty() || !options.csvTexts().isEmpty();
    }

    /** Returns the lists to read from the host. There is none only if the options give a list as text. */
    static List<RootedPath> find(HostView host) throws IOException {
        Roots roots = host.roots();
        List<RootedPath> lists = areGiven(host.options()) ? new ArrayList<>() : stock(roots);
        if (lists.isEmpty() && !areGiven(host.options())) {
            RootedPath copies = roots.onHost(COPIES.toString());
            lists.addAll(Lists.filter(
                    Lists.map(STOCK, copies::append), copy -> copy.find().isPresent()));
        }
        for (String path : host.options().csvFiles()) {
            lists.addAll(named(roots, path));
        }
        if (lists.isEmpty() && !areGiven(host.options())) {
            throw Code.CSV_LIST_MISSING.refusal(
                    roots.inDriver(DIRECTORY),
                    "holds none of " + String.join(", ", STOCK),
                    "name your lists with " + Option.CSV_FILES.mention() + ", or install JetPack's"
                            + Advice.asRoot("apt install --reinstall nvidia-l4t-init"));
        }
        return lists;
    }

    private static List<RootedPath> named(Roots roots, String path) throws IOException {
        RootedPath place = roots.named(Option.CSV_FILES, path)
                .orElseThrow(() -> Code.CSV_LIST_MISSING.refusal(
                        path,
                        "no such list on the host",
                        "check the path; with " + Option.ROOT.mention() + " or " + Option.SNAPSHOT.mention()
                                + ", write it as that host sees it"));
        roots.requireContent(Option.CSV_FILES, place);
        if (!place.isDirectory()) {
            return List.of(place);
        }
        List<RootedPath> lists = place.list().stream()
                .filter(name ->
                        !name.startsWith(".") && name.toLowerCase(Locale.ROOT).endsWith(".csv"))
                .map(place::append)
                .toList();
        if (lists.isEmpty()) {
            throw Code.CSV_LIST_MISSING.refusal(
                    path, "holds no *.csv file", "name the lists, or the directory that has them");
        }
        return lists;
    }

    static List<CsvRow> read(RootedPath list, Findings findings) throws IOException {
        Optional<String> text = list.tree().text(list.path());
        if (text.isEmpty()) {
            findings.add(Code.CSV_LIST_MISSING.at(
                    list, "not a regular file", "name a list, not a pipe, a device or a broken link"));
        }
        return CsvParser.parse(text.orElse(""), list.toString(), findings);
    }
}
