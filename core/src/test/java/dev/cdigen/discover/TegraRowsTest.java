package dev.cdigen.discover;

import static dev.cdigen.testing.Hosts.LISTS;
import static dev.cdigen.testing.Hosts.arm;
import static dev.cdigen.testing.Hosts.bareJetson;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.Finding;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.spec.DeviceNode;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Outcome;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TegraRowsTest {
    private static final String ROW_3 = LISTS + "/l4t.csv:3";

    @Test
    void everyHopOfAChainArrives() throws IOException {
        FakeHost host = bareJetson("lib, /a/one\n")
                .link("/a/one", "../b/two")
                .link("/b/two", "/c/three")
                .file("/c/three", "");

        assertEquals(
                Set.of("/c/three"),
                Set.copyOf(Outcome.of(host).mounts().subMap("/a", "/d").values()));
        assertEquals(
                Set.of("/a/one", "/b/two", "/c/three"),
                Outcome.of(host).mounts().subMap("/a", "/d").keySet());
        assertEquals(
                Map.of("/a/one", "../b/two", "/b/two", "/c/three"),
                Outcome.of(host, Outcome.hooks()).links().headMap("/d"));
    }

    @Test
    void symThatIsARegularFileIsMountedAndNeverLinkedOver() throws IOException {
        FakeHost host = bareJetson("sym, /opt/gpu/libcuda.so\n").elf("/opt/gpu/libcuda.so", arm("libcuda.so.1"));

        Outcome outcome = Outcome.of(host, Outcome.hooks());

        assertEquals(
                Set.of("/opt/gpu/libcuda.so", "/opt/gpu/libcuda.so.1.1"),
                outcome.mounts().keySet());
        assertEquals(Map.of("/opt/gpu/libcuda.so.1", "libcuda.so.1.1"), outcome.links());
    }

    @Test
    void libcudaGetsItsNamesThoughTheHostLacksThem() throws IOException {
        assertEquals(
                Map.of("/opt/gpu/libcuda.so", "libcuda.so.1", "/opt/gpu/libcuda.so.1", "libcuda.so.1.1"),
                Outcome.of(bareJetson(""), Outcome.hooks()).links());
    }

    @Test
    void pathThroughALinkedDirectoryIsMountedAsWritten() throws IOException {
        FakeHost host =
                bareJetson("lib, /lib/firmware/a.bin\n").link("/lib", "usr/lib").file("/usr/lib/firmware/a.bin", "");

        assertEquals(
                Map.of("/lib/firmware/a.bin", "/usr/lib/firmware/a.bin"),
                Outcome.of(host).mountsBelow("/lib/"));
    }

    @Test
    void linkToADirectoryIsOneMountOrOneLink() throws IOException {
        FakeHost host = bareJetson("sym, /opt/tegra\nlib, /opt/tegra/data\n")
                .link("/opt/tegra", "gpu")
                .file("/opt/gpu/data", "");

        assertEquals(Map.of("/opt/tegra", "/opt/gpu"), Outcome.of(host).mountsBelow("/opt/tegra"));
        Outcome hooks = Outcome.of(host, Outcome.hooks());
        assertEquals("gpu", hooks.links().get("/opt/tegra"));
        assertEquals(
                Set.of("/opt/gpu/data", "/opt/gpu/libcuda.so.1.1"),
                hooks.mounts().keySet());
    }

    @Test
    void linkToADirectoryThatNoRowFillsBringsItsTarget() throws IOException {
        FakeHost host = bareJetson("dir, /usr/local/cuda\n")
                .link("/usr/local/cuda", "cuda-10.2")
                .file("/usr/local/cuda-10.2/version.txt", "");

        assertEquals(
                Map.of("/usr/local/cuda-10.2", "/usr/local/cuda-10.2"),
                Outcome.of(host, Outcome.hooks()).mountsBelow("/usr"));
    }

    @Test
    void directoryCoversItsRowsButItsLibrariesAreStillNamed() throws IOException {
        FakeHost host = bareJetson("dir, /opt/gpu\n")
                .elf("/opt/gpu/libnvos.so", arm(""))
                .elf("/opt/gpu/libdrm.so.2", arm("libdrm.so.2"));

        assertEquals(Set.of("/opt/gpu"), Outcome.of(host).mountsBelow("/opt").keySet());
        assertEquals(
                Set.of("/lib64/libcuda.so", "/lib64/libcuda.so.1", "/lib64/libnvos.so"),
                Outcome.of(host).mountsBelow("/lib64").keySet());
        assertEquals(Map.of(), Outcome.of(host, Outcome.hooks()).links());
    }

    @Test
    void nodesComeFromBareNamesGlobsLinksAndDirectories() throws IOException {
        FakeHost host = bareJetson("dev, nvmap\ndev, /dev/dri/card*\ndev, /dev/video\ndir, /dev/nvgpu\nlib, /dev/fb0\n")
                .node("/dev/nvmap")
                .node("/dev/dri/card0")
                .node("/dev/dri/card1")
                .node("/dev/video0")
                .link("/dev/video", "video0")
                .node("/dev/nvgpu/igpu0/as")
                .node("/dev/fb0");

        Outcome outcome = Outcome.of(host);

        assertEquals(
                List.of(
                        "/dev/dri/card0",
                        "/dev/dri/card1",
                        "/dev/fb0",
                        "/dev/nvgpu/igpu0/as",
                        "/dev/nvhost-ctrl-gpu",
                        "/dev/nvmap",
                        "/dev/video0"),
                outcome.nodes("tegra"));
        assertEquals(Map.of(), outcome.mountsBelow("/dev"));
        assertEquals("video0", Outcome.of(host, Outcome.hooks()).links().get("/dev/video"));
    }

    @Test
    void nameThatLooksLikeAPatternIsTriedAsWrittenFirst() throws IOException {
        assertEquals(
                Set.of("/x/a[1]"),
                Outcome.of(bareJetson("lib, /x/a[1]\n").file("/x/a[1]", "").file("/x/a1", ""))
                        .mountsBelow("/x")
                        .keySet());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "lib, /x/absent | csv-rows-absent | 1 row names nothing on this host: line 3 (/x/absent)",
                "sym, /x/dangling | file-left-out | /x/dangling is a dangling link: /x/gone does not exist",
                "sym, /x/loop | csv-row-unusable | /x/loop is a loop of links, or a chain of more than 40",
                "lib, /x/fifo | csv-row-unusable | /x/fifo is a FIFO",
                "dev, /x/file | csv-row-unusable | /x/file is a file, not a device node, and is left out",
                "dir, /usr | csv-row-unusable | mounting all of /usr would hide the image's own files, so it is left out",
                "lib, /x/file, note | csv-row-unusable | \"/x/file, note\" does not exist, and looks like more than a path",
            })
    void rowThatCannotBeUsedIsReportedWithItsCause(String row, String code, String message) throws IOException {
        FakeHost host = bareJetson(row)
                .link("/x/dangling", "gone")
                .link("/x/loop", "loop")
                .file("/x/file", "")
                .special("/x/fifo", FileStatus.of(FileStatus.Type.FIFO, 0644))
                .directory("/usr/lib");

        List<Finding> findings = Outcome.of(host).findings();

        assertEquals(
                List.of(List.of(ROW_3, code, message)),
                findings.stream()
                        .map(finding -> List.of(finding.location(), finding.code(), finding.message()))
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({
        "'dev, fb0', /dev/fb*",
        "'dev, /dev/fb*', **/fb0",
        "'lib, /x/file', file",
        "'sym, /x/link', /x/l*",
        "'dir, /x', /x",
        "'lib, /x/*', /x/**"
    })
    void ignorePatternDropsAnyTypeOfRow(String row, String pattern) throws IOException {
        FakeHost host = bareJetson(row).node("/dev/fb0").file("/x/file", "").link("/x/link", "file");

        assertEquals(
                Outcome.of(bareJetson("")),
                Outcome.of(host, DiscoverOptions.defaults().withCsvIgnorePatterns(List.of(pattern))));
    }

    @Test
    void ignorePatternThatMatchesNothingIsReported() throws IOException {
        assertEquals(
                List.of("pattern-unused DiscoverOptions.withCsvIgnorePatterns"),
                Outcome.of(bareJetson(""), DiscoverOptions.defaults().withCsvIgnorePatterns(List.of("/opt/*.1")))
                        .noticed());
    }

    @Test
    void onlyTheDriversOwnDependenciesAreFollowed() throws IOException {
        FakeHost host = bareJetson("")
                .elf("/opt/gpu/libcuda.so.1.1", arm("libcuda.so.1", "libnvrm_gpu.so", "libdrm.so.2", "libnvrtc.so.12"))
                .elf("/opt/gpu/libnvrm_gpu.so", arm("", "libnvos.so"))
                .elf("/usr/lib/libnvos.so", arm(""))
                .elf("/opt/gpu/libdrm.so.2", arm(""))
                .elf("/opt/gpu/libnvrtc.so.12", arm(""));

        assertEquals(
                Set.of("/opt/gpu/libcuda.so.1.1", "/opt/gpu/libnvrm_gpu.so", "/usr/lib/libnvos.so"),
                Outcome.of(host, Outcome.hooks()).mounts().keySet());
    }

    @Test
    void dependencyOfLibcudaThatIsNowhereIsAWarning() throws IOException {
        FakeHost host = bareJetson("").elf("/opt/gpu/libcuda.so.1.1", arm("libcuda.so.1", "libnvrm_gpu.so"));

        assertEquals(
                List.of("driver-incomplete " + LISTS + "/l4t.csv:2"),
                Outcome.of(host).noticed());
    }

    @Test
    void commonNameIsHonouredAtTheListedPathAlone() throws IOException {
        FakeHost host = bareJetson("sym, /usr/lib/libv4l2.so.0\n")
                .link("/usr/lib/libv4l2.so.0", "libv4l2.so.0.9")
                .elf("/usr/lib/libv4l2.so.0.9", arm("libv4l2.so.0"));

        Outcome outcome = Outcome.of(host);

        assertEquals(
                List.of("/usr/lib/libv4l2.so.0"),
                outcome.mounts().keySet().stream()
                        .filter(path -> path.contains("v4l"))
                        .toList());
        assertEquals(List.of("common-name-replaced " + ROW_3), outcome.noticed());
    }

    @Test
    void otherListsAreReadOnlyWhenNamed() throws IOException {
        FakeHost host =
                bareJetson("").file(LISTS + "/cuda.csv", "lib, /x/file\n").file("/x/file", "");

        assertEquals(Map.of(), Outcome.of(host).mountsBelow("/x"));
        assertEquals(
                Set.of("/x/file"),
                Outcome.of(host, DiscoverOptions.defaults().withCsvFiles(List.of(LISTS)))
                        .mountsBelow("/x")
                        .keySet());
        assertEquals(
                List.of("csv-list-missing /typo.csv"),
                Outcome.refusal(
                        () -> Outcome.of(host, DiscoverOptions.defaults().withCsvFiles(List.of(LISTS, "/typo.csv")))));
    }

    @Test
    void driverRootPrefixesHostPathsOnlyAndHoldsAbsoluteLinks() throws IOException {
        FakeHost host = FakeHost.create()
                .node("/devices/dev/nvhost-ctrl-gpu")
                .link("/driver", "run/root")
                .file("/run/root" + LISTS + "/l4t.csv", "dev, /dev/nvhost-ctrl-gpu\nsym, /opt/libcuda.so.1\n")
                .link("/run/root/opt/libcuda.so.1", "/opt/libcuda.so.1.1")
                .elf("/run/root/opt/libcuda.so.1.1", arm("libcuda.so.1"))
                .file("/opt/libcuda.so.1.1", "the wrong file");

        Outcome outcome = Outcome.of(
                host,
                Outcome.hooks()
                        .withDiscovery(DiscoverOptions.defaults()
                                .withDriverRoot("/driver")
                                .withDevRoot("/devices")));

        assertEquals(Map.of("/opt/libcuda.so.1.1", "/run/root/opt/libcuda.so.1.1"), outcome.mounts());
        assertEquals(
                Map.of("/opt/libcuda.so", "libcuda.so.1", "/opt/libcuda.so.1", "/opt/libcuda.so.1.1"), outcome.links());
        assertEquals(
                List.of(DeviceNode.builder("/dev/nvhost-ctrl-gpu")
                        .hostPath("/devices/dev/nvhost-ctrl-gpu")
                        .build()),
                outcome.device("0").deviceNodes());
    }

    @Test
    void pathMapMovesFilesAndKeepsLinksTrue() throws IOException {
        FakeHost host = bareJetson("sym, /etc/icd.json\n")
                .link("/etc/icd.json", "../opt/gpu/icd.json")
                .file("/opt/gpu/icd.json", "{}");

        Outcome outcome = Outcome.of(
                host,
                Outcome.hooks()
                        .withDiscovery(DiscoverOptions.defaults()
                                .withPathMap(
                                        Map.of("/opt", "/wrong", "/opt/gpu", "/usr/lib/tegra", "/opt/g", "/wrong"))));

        assertEquals(
                Map.of(
                        "/usr/lib/tegra/icd.json",
                        "/opt/gpu/icd.json",
                        "/usr/lib/tegra/libcuda.so.1.1",
                        "/opt/gpu/libcuda.so.1.1"),
                outcome.mounts());
        assertEquals(
                Map.of(
                        "/etc/icd.json",
                        "/usr/lib/tegra/icd.json",
                        "/usr/lib/tegra/libcuda.so",
                        "libcuda.so.1",
                        "/usr/lib/tegra/libcuda.so.1",
                        "libcuda.so.1.1"),
                outcome.links());
    }

    @Test
    void pathMapLeavesAloneWhatIsAlreadyAtItsTarget() throws IOException {
        FakeHost host = bareJetson("lib, /usr/lib/a\nlib, /usr/lib/arm/b\n")
                .file("/usr/lib/a", "")
                .file("/usr/lib/arm/b", "");

        assertEquals(
                Set.of("/usr/lib/arm/a", "/usr/lib/arm/b"),
                Outcome.of(host, DiscoverOptions.defaults().withPathMap(Map.of("/usr/lib", "/usr/lib/arm")))
                        .mountsBelow("/usr/lib/arm")
                        .keySet());
    }

    @ParameterizedTest
    @ValueSource(strings = {"/etc", "/usr/bin", "/proc", "/usr/local", "/mapped"})
    void noRowHidesADirectoryOfTheImage(String directory) throws IOException {
        Outcome outcome = Outcome.of(
                bareJetson("dir, " + directory).directory(directory),
                DiscoverOptions.defaults().withPathMap(Map.of("/mapped", "/usr/lib")));

        assertFalse(outcome.mounts().containsValue(directory));
        assertEquals("csv-row-unusable " + ROW_3, outcome.noticed().get(0));
    }

    @Test
    void manyAbsentRowsAreOneNoteThatNamesEveryLine() throws IOException {
        List<Finding> findings =
                Outcome.of(bareJetson("lib, /x\n".repeat(100) + "\nlib, /y\n")).findings();

        assertEquals(
                List.of(
                        "101 rows name nothing on this host: lines 3 (/x), 4 (/x), 5 (/x), 6 (/x), 7 (/x), 8 (/x), 9-102, 104"),
                findings.stream().map(Finding::message).toList());
    }

    @Test
    void absentMemoryNodeIsMoreThanANote() throws IOException {
        assertEquals(
                List.of("csv-rows-absent " + ROW_3, "driver-incomplete /dev/nvmap"),
                Outcome.of(bareJetson("dev, nvmap")).noticed());
    }

    @ParameterizedTest
    @ValueSource(strings = {"jp4-r32.1", "yocto-r35", "yocto-r36", "jp7-thor-dgpu"})
    void everyRowOfARealListArrives(String release) throws IOException {
        // The list of L4T 32.1 has no libcuda.
        FakeHost host = FakeHost.create()
                .file("/lists/more.csv", "sym, /opt/libcuda.so.1")
                .elf("/opt/libcuda.so.1", arm("libcuda.so.1"));
        Set<String> listed = new TreeSet<>();
        try (Stream<Path> lists = Files.list(Project.sample("csv/" + release))) {
            for (Path list : lists.toList()) {
                host.file("/lists/" + list.getFileName(), Files.readString(list));
                for (String row : Files.readAllLines(list)) {
                    listed.add(lay(host, row));
                }
            }
        }

        Outcome outcome = Outcome.of(host, DiscoverOptions.defaults().withCsvFiles(List.of("/lists")));
        listed.removeAll(outcome.nodes("tegra"));
        listed.removeIf(
                path -> outcome.mounts().keySet().stream().anyMatch(mount -> (path + "/").startsWith(mount + "/")));

        assertEquals(Set.of(), listed);
        assertTrue(outcome.mounts().containsKey("/lib64/libcuda.so.1"));
    }

    /** Puts on the host what a row names, and returns its path. */
    private static String lay(FakeHost host, String row) {
        String written = row.substring(row.indexOf(',') + 1).strip().replace('*', '0');
        String path = HostPath.of(written.startsWith("/") ? written : "/dev/" + written)
                .toString();
        if (row.startsWith("dev")) {
            host.node(path);
        } else if (row.startsWith("dir") || Files.isDirectory(host.root().resolve(path))) {
            host.directory(path);
        } else {
            host.elf(path, arm(path.contains("/libcuda.so") ? "libcuda.so.1" : ""));
        }
        return path;
    }

    @Test
    void twoFilesMappedToOnePathAreRefused() {
        FakeHost host = bareJetson("lib, /a/f\nlib, /b/f\n").file("/a/f", "").file("/b/f", "");

        assertEquals(
                List.of("path-conflict " + LISTS + "/l4t.csv:4"),
                Outcome.refusal(
                        () -> Outcome.of(host, DiscoverOptions.defaults().withPathMap(Map.of("/a", "/b")))));
    }

    @Test
    void rowsThatNvidiaCtkSkipsGiveASpecAndAWarningEach() throws IOException {
        FakeHost host = bareJetson("file, /etc/sound.conf\nenv, A=1\nnode, /dev/other\n")
                .file("/etc/sound.conf", "")
                .node("/dev/other");
        Outcome outcome = Outcome.of(host);
        DiscoverOptions ignoring = DiscoverOptions.defaults().withCsvIgnorePatterns(List.of("/etc/sound.conf"));

        assertEquals(Outcome.of(bareJetson("")).spec(), outcome.spec());
        assertEquals(
                3,
                outcome.noticed().stream()
                        .filter(line -> line.startsWith("csv-row-unusable"))
                        .count());
        assertEquals(outcome.noticed().subList(1, 3), Outcome.of(host, ignoring).noticed());
    }
}
