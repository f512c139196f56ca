package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.CONFIG;
import static dev.cdigen.doctor.Clinic.HOOK;
import static dev.cdigen.doctor.Clinic.SPEC;
import static dev.cdigen.doctor.Clinic.alarmCodes;
import static dev.cdigen.doctor.Clinic.alarms;
import static dev.cdigen.doctor.Clinic.only;
import static dev.cdigen.doctor.Clinic.orin;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.containerd.Containerd;
import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Planted;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ListClashesTest {
    private static final String BESIDE_LIBCUDA = Hosts.ARM_LIB + "/nvidia/libcuda.so";

    private static FakeHost withRuntime(FakeHost host) throws IOException {
        host.script("/usr/bin/nvidia-container-runtime", "").file(CONFIG, "version = 2\n");
        Containerd.on(host)
                .configure(RuntimeOptions.defaults().withSetAsDefault(true))
                .apply();
        return host;
    }

    private static FakeHost copied(FakeHost host, String link) {
        return host.remove(link).elf(link, Hosts.arm("libcuda.so.1"));
    }

    @Test
    void symRowThatIsAFileWhereTheRuntimeLinksIsNamedWithItsLine() throws IOException {
        assertEquals(
                Hosts.LISTS + "/drivers.csv:3: error: " + BESIDE_LIBCUDA
                        + " should be a link and is a file, so under NVIDIA's runtime containers stop with \"device or resource busy\"; for a kind node use NodeBundle.collect, or else make it a link again: ln -sf libcuda.so.1.1 "
                        + BESIDE_LIBCUDA
                        + " [link-is-mount]",
                only("link-is-mount", Doctor.on(withRuntime(copied(orin(), BESIDE_LIBCUDA))))
                        .toString());
    }

    @Test
    void dockersRuntimeMeetsTheSameClash() throws IOException {
        FakeHost host = copied(orin(), BESIDE_LIBCUDA)
                .file(
                        "/etc/docker/daemon.json",
                        "{\"runtimes\": {\"nvidia\": {\"path\": \"nvidia-container-runtime\"}}}");

        assertEquals(
                List.of("link-is-mount"), alarmCodes(Doctor.on(host.script("/usr/bin/nvidia-container-runtime", ""))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/libcuda.so", "/nvidia/libcuda.so.1"})
    void copyThatTheRuntimeOnlyMountsIsHarmless(String link) throws IOException {
        assertEquals(List.of(), alarms(withRuntime(copied(orin(), Hosts.ARM_LIB + link))));
    }

    @Test
    void listsThatNoRuntimeReadsCannotClash() throws IOException {
        FakeHost host = copied(orin(), BESIDE_LIBCUDA);
        assertEquals(List.of("spec-missing"), alarmCodes(Doctor.on(host)));

        host.file("/etc/nvidia-container-runtime/config.toml", "[nvidia-container-runtime]\nmode = \"cdi\"\n");
        assertEquals(List.of("spec-missing"), alarmCodes(Doctor.on(withRuntime(host))));
    }

    @Test
    void copyOfLibcudaIsNotAnotherDriver() throws IOException {
        Path sample = Project.sample("hosts/jetson-orin");
        FakeHost host = copied(Planted.host(sample), Hosts.ARM_LIB + "/libcuda.so")
                .script(HOOK, "")
                .file(SPEC, Files.readString(sample.resolve("nvidia-ctk-1.20.0.json")));

        assertEquals(List.of(), alarms(host));
    }
}
