package dev.cdigen.internal.discover;

import dev.cdigen.discover.Mode;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.HostPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A Jetson, or any host whose lists the user names. */
final class TegraSource implements Source {
    @Override
    public Mode mode() {
        return Mode.CSV;
    }

    @Override
    public boolean appliesTo(HostView host) throws IOException {
        return TegraLists.areGiven(host.options()) || TegraBoard.isPresent(host);
    }

    @Override
    public InventoryPart read(HostView host, Findings findings) throws IOException {
        List<RootedPath> lists = TegraLists.find(host);
        DriverFiles files = new DriverFiles(host, findings);
        TegraRows rows = new TegraRows(host, files, findings);
        List<String> listedNodes = new ArrayList<>();
        List<HostPath> listFiles = new ArrayList<>();
        List<CsvRow> listed = new ArrayList<>();
        for (RootedPath list : lists) {
            list.findFile().ifPresent(file -> listFiles.add(file.path()));
            listed.addAll(TegraLists.read(list, findings));
        }
        host.options().csvTexts().forEach((name, text) -> listed.addAll(CsvParser.parse(text, name, findings)));
        for (CsvRow row : listed) {
            rows.add(row);
            row.devicePath().filter(path -> !rows.isIgnored(row)).ifPresent(path -> listedNodes.add(path.toString()));
        }
        rows.reportAbsent();
        // Stop at an unreadable list, since later errors would only follow from it.
        findings.requireNoErrors();

        // Mount the release file, from which programs learn the JetPack version.
        Optional<RootedPath> release = TegraBoard.release(host.roots());
        if (release.isPresent()
                && !files.contains(release.get())
                && !host.ignored().matches(TegraBoard.RELEASE)) {
            files.addChain(release.get(), TegraBoard.RELEASE, false);
        }

        ManifestSearch manifests = new ManifestSearch(host, List.of(), files, findings);
        manifests.addMissing();
        manifests.check();
        List<Gpu> gpus = new TegraBoard(host, rows.nodes(), listedNodes, findings).gpus();
        return new InventoryPart(gpus, List.of(), List.of(), DriverClosure.of(host, files, findings), listFiles);
    }
}
