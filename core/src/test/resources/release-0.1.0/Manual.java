import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.*;
import dev.cdigen.change.*;
import dev.cdigen.containerd.*;
import dev.cdigen.discover.*;
import dev.cdigen.doctor.*;
import dev.cdigen.finding.*;
import dev.cdigen.generate.*;
import dev.cdigen.host.*;
import dev.cdigen.kubernetes.*;
import dev.cdigen.linker.*;
import dev.cdigen.registry.*;
import dev.cdigen.spec.*;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** The Java calls that the manual of 0.1.0 shows, and that of 0.2.0 does not. */
public record Manual(Host host, Path root) {
    public void options() throws IOException {
        GenerateOptions options = GenerateOptions.defaults()
                .withLoader(Loader.HOOKS)
                .withDiscovery(DiscoverOptions.defaults()
                        .withCapabilities(Set.of(Capability.COMPUTE, Capability.UTILITY))
                        .withMounts(List.of(ExtraMount.of("/opt/models").optional()))
                        .withPatience(Duration.ofSeconds(30)));

        assertTrue(Cdi.generate(host, options).spec().text(SpecFormat.JSON).contains("update-ldcache"));
    }

    public void containerd() throws IOException {
        Containerd containerd = Containerd.on(host).withRelease("1.7");
        ConfigPlan plan = containerd.configure(RuntimeOptions.defaults().withSetAsDefault(true));
        assertTrue(plan.apply().restartRequired());

        assertEquals("nvidia", containerd.show().defaultRuntime().value());
        assertTrue(containerd.print(RuntimeOptions.defaults(), Snippet.Format.NIX).text().contains("virtualisation"));
        containerd.remove().apply();
        assertEquals("runc", containerd.show().defaultRuntime().value());
    }

    public void doctor() throws IOException {
        Diagnosis diagnosis = Doctor.on(host).withEngine("podman:4.9.3").examine();

        assertTrue(diagnosis.findings().stream().anyMatch(finding -> finding.code().equals("spec-missing")));
    }

    public void specs() throws IOException {
        Path file = root.resolve("etc/cdi/nvidia.json");
        Cdi.generate(host, GenerateOptions.defaults()).planWrite(file).apply();

        assertEquals(List.of(), Spec.validate(file));
        String config = Registry.read(host).inject(root.resolve("base.json"), List.of("nvidia.com/gpu=0"));
        assertTrue(config.contains("/dev/nvidia0"));
        assertFalse(config.contains("/dev/nvidia1"));
    }

    public void kubernetes() throws IOException {
        String manifest = DevicePlugin.forJetson().withRuntimeClass(RuntimeClass.forHandler("nvidia")).toYaml();
        assertTrue(manifest.contains("runtimeClassName"));
        assertTrue(RuntimeClass.forHandler("nvidia").toYaml().contains("handler"));

        Path spec = root.resolve("nvidia.json");
        Cdi.generate(host, GenerateOptions.defaults()).planWrite(spec).apply();
        BundleOptions options = BundleOptions.of(DiscoverOptions.defaults()).withToolkit(true).withSpec(spec);
        NodeBundle.collect(host, options).planWrite(root.resolve("driver.tar")).apply();
        assertTrue(Files.size(root.resolve("driver.tar")) > 0);
    }
}
