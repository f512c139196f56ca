package dev.cdigen.doctor;

import static dev.cdigen.doctor.Clinic.alarmCodes;
import static dev.cdigen.doctor.Clinic.alarms;
import static dev.cdigen.doctor.Clinic.only;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Severity;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EngineHooksTest {
    static final String FILE = "/usr/share/containers/oci/hooks.d/oci-nvidia-hook.json";
    private static final String NVIDIAS = "/usr/bin/nvidia-container-runtime-hook";
    private static final String PODMAN = "podman:5.4.2";

    static String running(String program) {
        return """
                {"version": "1.0.0", "stages": ["prestart"], "when": {"always": true},
                 "hook": {"path": "%s"}}
                """.formatted(program);
    }

    private static FakeHost withHook(String program) throws IOException {
        return Clinic.withOurSpec(Clinic.desktop()).file(FILE, running(program));
    }

    @ParameterizedTest
    @ValueSource(strings = {PODMAN, "cri-o:1.33.3"})
    void nvidiasHookWhoseProgramIsGoneIsAWarning(String engine) throws IOException {
        Finding gone = only("hook-unusable", Doctor.on(withHook(NVIDIAS)).withEngine(engine));

        assertEquals(Severity.WARNING, gone.severity());
        assertEquals(FILE + ":2", gone.location());
    }

    @Test
    void hookThatNoEngineRunsIsNoFault() throws IOException {
        assertEquals(List.of(), alarms(Doctor.on(withHook("/opt/gone")).withEngine(PODMAN)));
        assertEquals(List.of(), alarms(Doctor.on(withHook(NVIDIAS)).withEngine("containerd:2.1")));
    }

    @Test
    void hookThatCannotStartIsAnErrorIfItIsForEveryContainer() throws IOException {
        FakeHost host = withHook("/opt/hook").file("/opt/hook", "");
        Doctor doctor = Doctor.on(host).withEngine(PODMAN);

        assertEquals(Severity.ERROR, only("hook-unusable", doctor).severity());
        host.file(FILE, "{\"hook\": \"/opt/hook\", \"stages\": [\"prestart\"], \"cmds\": [\"init$\"]}");
        assertEquals(Severity.WARNING, only("hook-unusable", doctor).severity());
    }

    @Test
    void workingHookIsANoteUnlessTheSpecLeavesItOn() throws IOException {
        FakeHost host = withHook(NVIDIAS).script(NVIDIAS, "");
        Doctor doctor = Doctor.on(host).withEngine(PODMAN);

        assertEquals(Severity.NOTE, only("toolkit-in-use", doctor).severity());
        Clinic.withSpecPlus(host, withoutVariables -> {});
        assertEquals(List.of("toolkit-in-use"), alarmCodes(doctor));
    }

    @Test
    void workingHookNeedsNoSpecUnlessItsModeIsCdi() throws IOException {
        FakeHost host = withHook(NVIDIAS).script(NVIDIAS, "").remove(Clinic.SPEC);
        Doctor doctor = Doctor.on(host).withEngine(PODMAN);

        assertEquals(List.of(), alarms(doctor));
        host.file("/etc/nvidia-container-runtime/config.toml", "nvidia-container-runtime.mode = 'cdi'");
        assertEquals(List.of("spec-missing"), alarmCodes(doctor));
    }

    @ParameterizedTest
    @CsvSource({
        "podman:5.4.2, /etc/containers/containers.conf, engine",
        "cri-o:1.33.3, /etc/crio/crio.conf.d/10-hooks, crio.runtime"
    })
    void configuredDirectoriesAreReadAndALaterOneHides(String engine, String config, String table) throws IOException {
        FakeHost host = Clinic.withOurSpec(Clinic.desktop())
                .file(config, table + ".hooks_dir = ['/a', '/b']")
                .file("/a/nvidia.json", running(NVIDIAS))
                .file("/a/notes.txt", "not JSON");
        Doctor doctor = Doctor.on(host).withEngine(engine);

        assertEquals("/a/nvidia.json:2", only("hook-unusable", doctor).location());
        host.file("/b/nvidia.json", running("/opt/true")).script("/opt/true", "");
        assertEquals(List.of(), alarms(doctor));
    }
}
