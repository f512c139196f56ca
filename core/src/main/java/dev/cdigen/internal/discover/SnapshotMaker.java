package dev.cdigen.internal.discover;

import dev.cdigen.discover.Capability;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.Mode;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.host.Host;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.host.GlobSet;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Recorder;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;
import dev.cdigen.internal.option.OptionValues;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Makes a snapshot by recording what discovery reads. It records more than this run needs, so that the snapshot also
 * serves other options and later releases.
 */
public final class SnapshotMaker {
    /** Names that are recorded, with their links and ELF headers, in every directory that discovery lists. */
    private static final GlobSet DRIVER_NAMES =
            GlobSet.of("*nvidia*", "libnv*", "libcuda*", "libtegra*", "nvhost*", "nvmap", "nvoptix*");

    /** Paths that are recorded even if this release does not use them. */
    private static final List<String> ALWAYS_RECORDED = List.of(
            "/dev/nvidia*",
            "/dev/nvidia*/*",
            "/dev/nvgpu/*/*",
            "/dev/dri/*",
            "/dev/dri/by-path/*",
            "/dev/dxg",
            "/dev/gdrdrv",
            "/dev/infiniband/*",
            "/usr/bin/nvidia-*",
            "/usr/share/nvidia/*");

    private interface Recording {
        void record() throws IOException;
    }

    private final Recorder recorder;
    private final DiscoverOptions options;

    public SnapshotMaker(Host host, DiscoverOptions options) {
        this.recorder = new Recorder(Machine.of(host));
        this.options = options;
    }

    /** Runs the discovery that was asked for, which must succeed, and returns its warnings and notes. */
    public List<Finding> scan() throws IOException {
        List<Finding> findings = Discovery.run(recorder, options).findings();
        DiscoverOptions widest = options.withCapabilities(EnumSet.allOf(Capability.class))
                .withDeviceIds(List.of())
                .withCsvIgnorePatterns(List.of())
                .withExcludes(List.of())
                .withCompat32(true)
                .withPatience(Duration.ZERO);
        DiscoverOptions withoutTexts = OptionAccess.with(widest, OptionValues.NONE.with(Key.CSV_TEXTS, Map.of()));
        List<DiscoverOptions> variants = new ArrayList<>(List.of(
                widest,
                withoutTexts.withMode(Mode.CSV).withCsvFiles(List.of(TegraLists.DIRECTORY)),
                withoutTexts.withMode(Mode.NVML).withCsvFiles(List.of()),
                DiscoverOptions.defaults()));
        recordIfPossible(() -> {
            List<DiscoverOptions> extras = Sources.extras(recorder.source(), options);
            // Skip the management mode if it is the only extra: it lists all of /dev, which keeps changing, and
            // ALWAYS_RECORDED covers it.
            if (!extras.stream().allMatch(extra -> extra.mode() == Mode.MANAGEMENT)) {
                variants.addAll(extras);
            }
        });
        for (DiscoverOptions variant : variants) {
            recordIfPossible(() -> Discovery.run(recorder, variant));
        }
        recordRelatedFiles();
        return findings;
    }

    public String text() {
        return recorder.text();
    }

    private void recordRelatedFiles() throws IOException {
        Tree host = new Tree(recorder);
        for (HostPath directory : recorder.listedDirectories()) {
            for (String name : host.list(directory)) {
                if (DRIVER_NAMES.matches(name)) {
                    recordIfPossible(() -> record(host, directory.append(name)));
                }
            }
        }
        // Glob without recording, since a whole listing of /dev differs from one login to the next.
        Tree unrecorded = new Tree(recorder.source());
        for (String pattern : ALWAYS_RECORDED) {
            recordIfPossible(() -> {
                for (HostPath path : unrecorded.glob(HostPath.of(pattern))) {
                    record(host, path);
                }
            });
        }
    }

    private void record(Tree host, HostPath path) throws IOException {
        Optional<Resolved> file = host.findFile(path);
        if (file.isPresent() && LibraryNames.isLibrary(path.name())) {
            recorder.elf(file.get().path());
        }
    }

    /** Records something optional, and ignores a failure. A later run that needs it reports the gap. */
    private static void recordIfPossible(Recording extra) throws IOException {
        try {
            extra.record();
        } catch (CdiException | FileSystemException expected) {
            // All that was read before the failure has been recorded.
        }
    }
}
