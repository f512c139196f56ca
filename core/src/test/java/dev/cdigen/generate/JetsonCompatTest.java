package dev.cdigen.generate;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.host.Host;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the merge hook is told about CUDA forward compatibility on a Jetson. */
class JetsonCompatTest {
    private static final String RELEASE = "/etc/nv_tegra_release";
    private static final String ORIN = "/usr/local/cuda/compat_orin";

    /** Returns the directory and the CUDA version, with a blank between; nothing if the host's driver always wins. */
    private static String told(Host host) throws IOException {
        Outcome outcome = Outcome.of(host, GenerateOptions.defaults().withLoader(Loader.MERGE));
        assertEquals(List.of(), outcome.arguments("--driver-version"));
        return String.join(
                " ",
                Stream.of("--compat", "--cuda-version")
                        .flatMap(option -> outcome.arguments(option).stream())
                        .toList());
    }

    private static FakeHost orin(String release) {
        return Hosts.jetsonOrin(FakeHost.create()).file(RELEASE, release + "\n");
    }

    private static FakeHost thor() {
        FakeHost host = Hosts.bareJetson("dev, /dev/nvidia0\ndev, /dev/nvidiactl\n")
                .remove("/dev/nvhost-ctrl-gpu")
                .file(RELEASE, "# R38 (release), REVISION: 2.0\n");
        return Hosts.gpu(Hosts.kernelDriver(host), "NVIDIA Thor", "0000:01:00.0", 0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            '# R36 (release), REVISION: 3.0, GCID: 1, BOARD: generic' | 12.2
            '# R36 (release), REVISION: 4.7, GCID: 1, BOARD: generic' | 12.6
            '# R36 (release), REVISION: 5.0'                          | 12.6
            '# R39 (release), REVISION: 2.1'                          | 13.2
            '# R35 (release), REVISION: 4.1'                          |
            '# R36 (release), REVISION: 40.0'                         |
            '# R36 (release), REVISION: 400000000000'                 |
            '# R36 (release)'                                         |
            '# R99 (release), REVISION: 2.0'                          |
            ''                                                        |
            """)
    void aKnownReleaseGivesTheCudaVersionLiveAndFromASnapshot(String release, String cuda) throws IOException {
        FakeHost host = orin(release);
        String expected = cuda == null ? "" : ORIN + " " + cuda;

        assertEquals(expected, told(host));
        assertEquals(expected, told(host.snapshot()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            R99 | <cuda_version>14.1</cuda_version>                                               | 14.1
            R36 | <cuda_version>12.9</cuda_version>                                               | 12.9
            R99 | <cuda_version>13.3 [Deprecated]</cuda_version>                                  | 13.3
            R99 | <cuda_version>Deprecated</cuda_version><cuda_umd_version>14.0</cuda_umd_version> | 14.0
            R36 | <cuda_version>N/A</cuda_version>                                                | 12.6
            R99 | <cuda_version>Not Found</cuda_version>                                          |
            R99 | <cuda_version>0.0</cuda_version>                                                |
            """)
    void theNvidiaSmiThatTheUserNamesKnowsBetter(String major, String element, String cuda) throws IOException {
        FakeHost host = orin("# " + major + " (release), REVISION: 4.0").answering("", """
                <nvidia_smi_log><driver_version>540.4.0</driver_version>%s
                <gpu><product_name>Orin (nvgpu)</product_name></gpu></nvidia_smi_log>
                """.formatted(element));
        String expected = cuda == null ? "" : ORIN + " " + cuda;

        assertEquals(expected, told(host));
        assertEquals(expected, told(host.snapshot()));
    }

    @Test
    void anNvidiaSmiThatOnlyTheScanRanChangesNothing(@TempDir Path scratch) throws IOException {
        FakeHost host = Hosts.kernelDriver(orin("# R36 (release), REVISION: 4.0"))
                .script("/usr/sbin/nvidia-smi", "#!/bin/sh\n")
                .answeringOnDemand("", """
                        <nvidia_smi_log><driver_version>540.4.0</driver_version><cuda_version>12.9</cuda_version>
                        <gpu><product_name>Orin (nvgpu)</product_name></gpu></nvidia_smi_log>
                        """);
        String scan = Cdi.scan(host, DiscoverOptions.defaults()).text();

        assertTrue(scan.contains("\"cudaVersion\": \"12.9\""), scan);
        assertEquals(ORIN + " 12.6", told(host));
        assertEquals(ORIN + " 12.6", told(Host.snapshot(Files.writeString(scratch.resolve("host.json"), scan))));
    }

    @Test
    void theHostsDriverWinsWithASnapshotThatLacksTheReleasesText() throws IOException {
        assertEquals("", told(Host.snapshot(Project.ROOT.resolve("golden-specs/jetson-orin/host.json"))));
    }

    @Test
    void thorUsesTheUsualDirectory() throws IOException {
        assertEquals("/usr/local/cuda/compat 13.0", told(thor()));
    }

    @ParameterizedTest
    @CsvSource({"NVIDIA L4, /usr/local/cuda/compat 13.0", "NVIDIA RTX A6000, ''"})
    void aCardBesideItMustSupportItToo(String model, String expected) throws IOException {
        assertEquals(expected, told(Hosts.gpu(thor(), model, "0005:01:00.0", 1)));
    }
}
