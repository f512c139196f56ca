package dev.cdigen.internal.state;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.discover.Capability;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.ExtraMount;
import dev.cdigen.discover.Mode;
import dev.cdigen.finding.CdiException;
import dev.cdigen.generate.DeviceNaming;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.option.Key;
import dev.cdigen.internal.option.OptionAccess;
import dev.cdigen.internal.option.OptionValues;
import dev.cdigen.setup.SetupOptions;
import dev.cdigen.spec.CdiVersion;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SetupRecordTest {
    /** Kept as release 0.2.0 wrote it. Never change it. */
    private static final Path VERSION_1 =
            Project.ROOT.resolve("core/src/test/resources/dev/cdigen/setup/record-v1.json");

    private static final GenerateOptions EVERYTHING = GenerateOptions.defaults()
            .withLoader(Loader.HOOKS)
            .withMaxVersion(CdiVersion.V0_6_0)
            .withVendor("example.com")
            .withDeviceClass("card")
            .withNaming(List.of(DeviceNaming.TYPE_INDEX))
            .withAllDevice(false)
            .withEnv(List.of("NOTE=100% \"é\" $HOME \\ 'x'\n"))
            .withHookPath("/opt/hook")
            .withLdconfigPath("/opt/ldconfig")
            .withPreparedDirectory("/srv/cdigen")
            .withDiscovery(DiscoverOptions.defaults()
                    .withMode(Mode.CSV)
                    .withDriverRoot("/run/driver")
                    .withDevRoot("/host")
                    .withCsvFiles(List.of("/etc/a,b.csv"))
                    .withCsvIgnorePatterns(List.of("**/libv4l2*"))
                    .withExcludes(List.of("socket"))
                    .withLibrarySearchPaths(List.of("/opt/lib"))
                    .withConfigSearchPaths(List.of("/opt/share"))
                    .withCapabilities(List.of(Capability.UTILITY, Capability.COMPUTE))
                    .withCompat32(true)
                    .withDeviceIds(List.of("0", "2:1"))
                    .withMounts(List.of(
                            ExtraMount.of("/a:/b"), ExtraMount.of("/c").at("/d").optional()))
                    .withPathMap(Map.of("/from", "/to"))
                    .withPatience(Duration.ofMinutes(2)));

    @Test
    void everyOptionOfGeneratingIsRemembered() {
        OptionValues values = OptionAccess.valuesOf(EVERYTHING)
                .with(Key.CSV_TEXTS, Map.of("mine", "lib, /a\n"))
                .with(Key.GPU_ORDER, List.of("GPU-b", "GPU-a"));
        SetupRecord record = new SetupRecord(OptionValues.NONE, values, HostPath.ROOT, 1, List.of());

        assertEquals(values, SetupRecordJson.read(SetupRecordJson.write(record)).picked());
        assertEquals(Key.all().stream().filter(Key::shapesSpec).toList(), values.keys());
    }

    @Test
    void version1OpensWholeAndIsWrittenAlike() throws IOException {
        SetupRecord expected = new SetupRecord(
                OptionAccess.valuesOf(SetupOptions.defaults()
                        .withEngines(List.of("docker:28.5.2"))
                        .withSkippedEngines(List.of("containerd"))
                        .withKubernetes(true)
                        .withTakeOver(true)
                        .withNvidiaSmi(Path.of("/opt/nvidia-smi"))
                        .withSpec(EVERYTHING)),
                OptionValues.NONE.with(Key.LOADER, Loader.MERGE).with(Key.MAX_VERSION, CdiVersion.V0_5_0),
                HostPath.of("/run/cdi"),
                8,
                List.of("docker"));

        SetupRecord read = SetupRecordJson.read(Files.readString(VERSION_1));

        assertEquals(expected, read);
        assertEquals(Files.readString(VERSION_1), SetupRecordJson.write(expected));
        assertEquals(EVERYTHING, OptionAccess.with(GenerateOptions.defaults(), read.options(DefaultsFile.NONE)));
    }

    @Test
    void opensAsAnEditorMaySaveIt() throws IOException {
        String text = Files.readString(VERSION_1);

        assertEquals(
                SetupRecordJson.read(text),
                SetupRecordJson.read("\uFEFF" + text.replace("\n", "\r\n").strip()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "version": 1  | "version": 2    | : error: this has version 2, and this cdigen reads up to 1
            ["hooks"]     | ["hook"]        | :9: error: "loader" takes mounts,
            ["hooks"]     | []              | :9: error: "loader" takes one value
            ["hooks"]     | "hooks"         | :9: error: "loader" must be a list
            "loader"      | "lodaer"        | :9: error: "lodaer" is no option of this release
            "/run/cdi"    | "cdi"           | :1: error: "specDirectory" must be an absolute path
            """)
    void damageIsRefusedWithItsLine(String sound, String damaged, String message) throws IOException {
        String text = Files.readString(VERSION_1).replace(sound, damaged);

        String finding = assertThrows(CdiException.class, () -> SetupRecordJson.read(text))
                .findings()
                .get(0)
                .toString();

        assertTrue(finding.startsWith("/etc/cdigen/setup.json" + message), finding);
    }

    @Test
    void theStoredOrderOfTheGpusOpens() {
        SetupRecord record = SetupRecordJson.read("""
        {"version": 1, "chosen": {}, "picked": {"gpuOrder": ["GPU-b", "GPU-a"]}, "specDirectory": "/run/cdi", "gpus": 2}
        """);

        assertEquals(List.of("GPU-b", "GPU-a"), record.picked().get(Key.GPU_ORDER));
    }
}
