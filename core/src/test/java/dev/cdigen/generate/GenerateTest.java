package dev.cdigen.generate;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.ExtraMount;
import dev.cdigen.spec.CdiVersion;
import dev.cdigen.spec.Hook;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GenerateTest {
    private final FakeHost debian = Hosts.debian(FakeHost.create());
    private final FakeHost jetson = Hosts.jetsonOrin(FakeHost.create());

    private static DiscoverOptions mounting(ExtraMount... mounts) {
        return DiscoverOptions.defaults().withMounts(List.of(mounts));
    }

    @Test
    void groupsAreAddedOnlyWhereTheVersionAllows() throws IOException {
        Outcome old = Outcome.of(jetson);
        Outcome newer = Outcome.of(jetson, GenerateOptions.defaults().withMaxVersion(CdiVersion.V1_1_0));

        assertEquals(List.of(), old.device("0").additionalGids());
        assertTrue(old.noticed().contains("node-group-restricted /dev"));
        assertEquals(CdiVersion.V0_7_0, newer.spec().version());
        assertEquals(List.of(44L, 104L), newer.device("0").additionalGids());
    }

    @Test
    void olderVersionLosesOnlyTheNamesThatItCannotHold() throws IOException {
        Outcome outcome = Outcome.of(debian, GenerateOptions.defaults().withMaxVersion(CdiVersion.V0_4_0));

        assertEquals(CdiVersion.V0_3_0, outcome.spec().version());
        assertEquals(List.of(Hosts.uuid(0), "all"), outcome.deviceNames());
        assertEquals(List.of("version-left-out GenerateOptions.withMaxVersion"), outcome.noticed());
    }

    @Test
    void whatCannotBeLeftOutToFitAVersionIsRefused() {
        assertEquals(
                List.of(
                        "GenerateOptions.withMaxVersion: error: a dot in the class needs CDI 0.6.0, and at most 0.5.0 is allowed; give GenerateOptions.withMaxVersion(\"0.6.0\") if your engine reads it [option-invalid]"),
                Outcome.errors(
                        () -> Outcome.of(debian, GenerateOptions.defaults().withDeviceClass("gpu.shared"))));
    }

    @Test
    void allBadOptionsAreReportedAtOnce() {
        GenerateOptions options = GenerateOptions.defaults()
                .withVendor("1x")
                .withDeviceClass("a/b")
                .withEnv(List.of("=x"))
                .withHookPath("hook")
                .withLdconfigPath("ldconfig");

        assertEquals(
                List.of(
                        "option-invalid GenerateOptions.withVendor",
                        "option-invalid GenerateOptions.withDeviceClass",
                        "option-invalid GenerateOptions.withEnv",
                        "option-invalid GenerateOptions.withHookPath",
                        "option-invalid GenerateOptions.withLdconfigPath"),
                Outcome.refusal(() -> Outcome.of(debian, options)));
    }

    @Test
    void envLoaderPointsAtADirectoryOfTheDriverAloneAndTheUserHasTheLastWord() throws IOException {
        Outcome outcome = Outcome.of(
                debian,
                GenerateOptions.defaults()
                        .withLoader(Loader.ENV)
                        .withEnv(List.of("A=b=c", "TRITON_LIBCUDA_PATH=/mine")));

        assertEquals(
                List.of(
                        "NVIDIA_VISIBLE_DEVICES=void",
                        "LD_LIBRARY_PATH=/usr/lib/nvidia-cdi",
                        "TRITON_LIBCUDA_PATH=/mine",
                        "A=b=c"),
                outcome.spec().edits().env());
        assertEquals(
                List.copyOf(Outcome.of(debian).mountsBelow("/lib64/lib").values()),
                List.copyOf(outcome.mountsBelow("/usr/lib/nvidia-cdi/").values()));
    }

    @Test
    void olderToolkitGetsItsSpellingAndNoSystemDirectoryIsAFolder() throws IOException {
        debian.remove("/usr/bin/nvidia-cdi-hook").script("/usr/local/bin/nvidia-ctk", "");

        List<Hook> hooks = Outcome.of(
                        debian,
                        GenerateOptions.defaults().withLoader(Loader.HOOKS).withLdconfigPath("/sbin/ldconfig.real"))
                .spec()
                .edits()
                .hooks();

        assertEquals(
                Hook.of(
                        "createContainer",
                        "/usr/local/bin/nvidia-ctk",
                        List.of("nvidia-ctk", "hook", "update-ldcache", "--ldconfig-path", "/sbin/ldconfig.real"),
                        List.of("NVIDIA_CTK_DEBUG=false")),
                hooks.get(1));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"/x/a,b|file", "/x/a::b|file", "/x/link|c,d", "/x/link|e:", "/x/link|' f'"})
    void linkThatTheHookWouldMisreadIsRefusedButCanBeMounted(String link, String target) throws IOException {
        FakeHost host =
                Hosts.bareJetson("sym, " + link + "\n").link(link, target).file("/x/" + target, "");

        assertEquals(
                List.of("hook-argument " + Hosts.LISTS + "/l4t.csv:3"),
                Outcome.refusal(() -> Outcome.of(host, Outcome.hooks())));
        assertEquals("/x/" + target, Outcome.of(host).mounts().get(link));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/x#y", "/x=y", "/x\ninclude y"})
    void folderThatLdSoConfWouldMisreadIsRefused(String folder) {
        FakeHost host = Hosts.bareJetson("lib, /x*/libnvos.so\n").elf(folder + "/libnvos.so", Hosts.arm(""));

        assertEquals(List.of("hook-argument " + folder), Outcome.refusal(() -> Outcome.of(host, Outcome.hooks())));
    }

    @Test
    void listedLibcIsLeftOutWithHooksAndWarnedOfWithMounts() throws IOException {
        FakeHost host = Hosts.bareJetson("lib, /usr/lib/libc.so.6\n").elf("/usr/lib/libc.so.6", Hosts.arm("libc.so.6"));
        String warning = "loader-host-libc " + Hosts.LISTS + "/l4t.csv:3";

        assertEquals(Map.of(), Outcome.of(host, Outcome.hooks()).mountsBelow("/usr"));
        assertEquals(List.of(warning), Outcome.of(host, Outcome.hooks()).noticed());
        assertTrue(Outcome.of(host).noticed().contains(warning));
    }

    @Test
    void extraMountsAreAddedAndADeviceBecomesANode() throws IOException {
        debian.file("/srv/a", "").node("/dev/gdrdrv");

        Outcome outcome = Outcome.of(
                debian,
                mounting(
                        ExtraMount.of("/srv").at("/data"),
                        ExtraMount.of("/dev/gdrdrv"),
                        ExtraMount.of("/gone").optional()));

        assertEquals(Map.of("/data", "/srv"), outcome.mountsBelow("/d"));
        assertTrue(outcome.sharedNodes().contains("/dev/gdrdrv"));
        assertEquals(List.of("file-left-out ExtraMount.optional"), outcome.noticed());
    }

    @Test
    void extraMountIsNeverSilentlyLost() {
        debian.file("/a/file", "").file("/b/file", "");

        assertEquals(
                List.of("option-invalid DiscoverOptions.withMounts"),
                Outcome.refusal(() -> Outcome.of(debian, mounting(ExtraMount.of("/gone")))));
        assertEquals(
                List.of("path-conflict DiscoverOptions.withMounts(\"/b\")"),
                Outcome.refusal(() -> Outcome.of(
                        debian,
                        mounting(ExtraMount.of("/a"), ExtraMount.of("/b").at("/a")))));
        assertEquals(
                List.of("path-conflict DiscoverOptions.withMounts(\"/b\")"),
                Outcome.refusal(() -> Outcome.of(
                        debian,
                        mounting(ExtraMount.of("/a"), ExtraMount.of("/b").at("/a/b")))));
    }

    @Test
    void directoryOfDevicesBecomesNodes() throws IOException {
        String channels = "/dev/nvidia-caps-imex-channels";

        Outcome outcome = Outcome.of(debian.node(channels + "/channel0"), mounting(ExtraMount.of(channels)));

        assertEquals(Map.of(), outcome.mountsBelow("/dev"));
        assertTrue(outcome.sharedNodes().contains(channels + "/channel0"));
    }

    @Test
    void usersLibraryPathDoesNotLoseTheDriver() throws IOException {
        Outcome outcome = Outcome.of(
                debian, GenerateOptions.defaults().withLoader(Loader.ENV).withEnv(List.of("LD_LIBRARY_PATH=/compat")));

        assertEquals(
                "LD_LIBRARY_PATH=/compat:/usr/lib/nvidia-cdi",
                outcome.spec().edits().env().get(1));
    }

    @Test
    void optionThatDoesNothingIsPointedOut() throws IOException {
        DiscoverOptions typos = DiscoverOptions.defaults()
                .withPathMap(Map.of("/usr/lbi", "/usr/lib"))
                .withCsvIgnorePatterns(List.of("x"));

        assertEquals(
                List.of(
                        "pattern-unused DiscoverOptions.withCsvIgnorePatterns",
                        "pattern-unused DiscoverOptions.withPathMap",
                        "option-unused GenerateOptions.withLoader"),
                Outcome.of(
                                debian,
                                GenerateOptions.defaults().withDiscovery(typos).withLdconfigPath("/sbin/ldconfig"))
                        .noticed());
    }

    @Test
    void extraMountThatHidesTheImagesFilesIsWarnedOf() throws IOException {
        assertEquals(
                List.of("mount-hides-image DiscoverOptions.withMounts(\"/a\")"),
                Outcome.of(debian.directory("/a"), mounting(ExtraMount.of("/a").at("/lib64")))
                        .noticed());
    }
}
