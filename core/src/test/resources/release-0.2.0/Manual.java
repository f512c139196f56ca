import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.*;
import dev.cdigen.change.*;
import dev.cdigen.containerd.*;
import dev.cdigen.discover.*;
import dev.cdigen.doctor.*;
import dev.cdigen.engine.*;
import dev.cdigen.finding.*;
import dev.cdigen.generate.*;
import dev.cdigen.host.*;
import dev.cdigen.kubelet.*;
import dev.cdigen.kubernetes.*;
import dev.cdigen.linker.*;
import dev.cdigen.registry.*;
import dev.cdigen.setup.*;
import dev.cdigen.spec.*;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Every Java call that the manual of 0.2.0 shows. ReleasedManualTest describes the host, and runs each public method. */
public record Manual(Host host, Path root) {
    public void readme() throws IOException {
        Path snapshot = root.resolve("host.json");
        Scanned scanned = Cdi.scan(host, DiscoverOptions.defaults());
        scanned.planWrite(snapshot).apply();

        Generated result = Cdi.generate(Host.snapshot(snapshot), GenerateOptions.defaults());
        FileChange change = result.planWrite(root.resolve("nvidia.json"));
        assertTrue(change.isNeeded());
        change.apply();

        assertEquals(result.spec(), Spec.parse(Files.readString(root.resolve("nvidia.json")), "nvidia.json"));
    }

    public void libraryProgram() throws IOException {
        GenerateOptions options = GenerateOptions.defaults()
                .withDiscovery(DiscoverOptions.defaults().withCapabilities(Set.of(Capability.COMPUTE)));

        FileChange change = Cdi.generate(host, options).planWrite(root.resolve("run/cdi/nvidia.json"));
        assertTrue(change.diff().contains("libcuda.so.1"));
        change.apply();

        Diagnosis diagnosis = Cdi.doctor(host).withDiscovery(options.discovery()).examine();
        assertFalse(diagnosis.findings().stream().anyMatch(Code.SPEC_MISSING::matches));
        assertFalse(diagnosis.findings().stream().anyMatch(Code.SPEC_STALE::matches));
    }

    public void setup() throws IOException {
        Path spec = root.resolve("run/cdi/nvidia.json");
        assertTrue(Cdi.setup(host).plan(SetupOptions.defaults()).isNeeded());

        Cdi.setup(host).plan(SetupOptions.defaults()).apply();
        assertFalse(Cdi.doctor(host).examine().hasErrors());
        Files.delete(spec);
        Cdi.setup(host).planRefresh(SetupOptions.defaults()).apply();
        assertEquals(List.of(), Cdi.validate(spec));
        Cdi.setup(host).planUndo().apply();
        assertFalse(Files.exists(spec));
    }

    public void engines() throws IOException {
        EnginePlan done = Cdi.engine(host, "docker").configure().apply();

        assertTrue(done.restartCommand().orElseThrow().contains("docker"));
        assertTrue(Files.readString(root.resolve("etc/docker/daemon.json")).contains("\"cdi\": true"));
        assertFalse(Cdi.engines(host).isEmpty());
    }

    public void containerd() throws IOException {
        Path config = root.resolve("etc/containerd/config.toml");
        String before = Files.readString(config);

        Containerd containerd = Cdi.containerd(Host.under(root)).withRelease("1.7");
        ConfigPlan plan = containerd.configure(RuntimeOptions.defaults().withPlainRunc(true));
        assertTrue(plan.changes().stream().anyMatch(change -> change.diff().contains("runtimes.nvidia")));
        List<String> restart = plan.apply().servicesToRestart();
        assertEquals(List.of("containerd"), restart);
        containerd.remove().apply();
        assertEquals(before, Files.readString(config));

        // "Applying one change of a plan carries out the whole plan."
        containerd.configure(RuntimeOptions.defaults().withPlainRunc(true)).changes().get(0).apply();
        assertTrue(Files.readString(config).contains("runtimes.nvidia"));
        Cdi.containerd(host).remove().apply();
        assertEquals(before, Files.readString(config));
    }

    public void specs() throws IOException {
        Spec spec = Spec.builder("example.com/gpu")
                .addDevice(Device.of("0", ContainerEdits.builder()
                        .addDeviceNode(DeviceNode.builder("/dev/nvidia0").build())
                        .build()))
                .build();
        assertEquals(spec, Spec.parse(spec.text(SpecFormat.YAML), "gpu.yaml"));
        Path file = Files.createDirectories(root.resolve("etc/cdi")).resolve("gpu.yaml");
        List<Finding> findings = Cdi.validate(Files.writeString(file, spec.text(SpecFormat.YAML)));
        assertEquals(List.of(), findings);

        Registry registry = Cdi.registry(host);
        String config = registry.inject(root.resolve("base.json"), List.of("example.com/gpu=0"));
        assertTrue(config.contains("/dev/nvidia0"));
        assertFalse(Cdi.registry(Host.local()).inject(root.resolve("base.json"), List.of()).contains("/dev/nvidia0"));
        assertThrows(IllegalArgumentException.class, () -> Spec.builder("no kind"));
    }

    public void loaders() throws IOException {
        Spec spec = Cdi.generate(host, GenerateOptions.defaults().withLoader(Loader.MOUNTS)).spec();
        Image image = Image.at(root.resolve("image"));

        List<Finding> faults = Linker.check(host, spec, "nvidia.json");
        assertEquals(List.of(), faults);
        Prediction prediction = Linker.predict(host, spec, "nvidia.json", image);
        Library libc = prediction.after().get("libc.so.6");
        assertFalse(libc.fromHost());
        assertTrue(Cdi.predict(host, spec, "nvidia.json", image).after().get("libcuda.so.1").fromHost());
    }

    public void kubernetes() throws IOException {
        Cdi.generate(host, GenerateOptions.defaults()).planWrite(root.resolve("etc/cdi/nvidia.json")).apply();
        var engine = new GpuOffer.Engine("containerd", "v2.1.4", "{\"enableCDI\": true, \"cdiSpecDirs\": [\"/etc/cdi\"]}");

        assertEquals(2, Cdi.offer(host, engine, 1).units().size());
        assertTrue(Cdi.runtimeClass("nvidia").toYaml().contains("RuntimeClass"));
        assertTrue(Cdi.nvidiaPlugin().toYaml().contains("DaemonSet"));
        Cdi.bundle(host, BundleOptions.of(DiscoverOptions.defaults())).planWrite(root.resolve("driver.tar")).apply();
        assertTrue(Files.size(root.resolve("driver.tar")) > 0);
    }

    public void problems() {
        Host withoutDriver = Host.under(root.resolve("image"));
        CdiException refusal =
                assertThrows(CdiException.class, () -> Cdi.generate(withoutDriver, GenerateOptions.defaults()));
        assertFalse(refusal.isTemporary());

        Finding finding = refusal.findings().get(0);
        assertEquals("driver-missing", finding.code());
        assertFalse(finding.location().isEmpty() || finding.message().isEmpty());
        assertTrue(finding.fix().contains("DiscoverOptions.withDriverRoot"), finding.fix());
        assertFalse(finding.options().isEmpty());
        Spelling own = new Spelling() {
            @Override
            public String job(Job job, List<String> options) {
                return "OWN";
            }

            @Override
            public String option(Option option, Optional<String> value) {
                return "OWN";
            }
        };
        assertTrue(finding.spelled(own).fix().contains("OWN"), finding.fix());
    }
}
