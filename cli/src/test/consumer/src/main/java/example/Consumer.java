package example;

import dev.cdigen.Cdi;
import dev.cdigen.Generated;
import dev.cdigen.containerd.Containerd;
import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.finding.CdiException;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.host.Host;
import dev.cdigen.kubernetes.BundleOptions;
import dev.cdigen.kubernetes.NodeBundle;
import dev.cdigen.spec.SpecFormat;
import java.io.IOException;
import java.nio.file.Path;

/** Uses the library as another project would. */
public final class Consumer {
    private Consumer() {}

    public static void main(String[] args) throws IOException {
        Host jetson = Host.snapshot(Path.of("host.json"));
        Generated result = Cdi.generate(jetson, GenerateOptions.defaults());
        result.planWrite(Path.of("nvidia.yaml"), SpecFormat.YAML).apply();

        Host node = Host.under(Path.of("node"));
        Containerd.on(node)
                .configure(RuntimeOptions.defaults().withSetAsDefault(true))
                .apply();

        System.out.println(Cdi.class.getModule());
        System.out.println("picocli: " + System.getProperty("jdk.module.path").contains("picocli"));
        try {
            NodeBundle.collect(node, BundleOptions.of(DiscoverOptions.defaults()))
                    .planWrite(Path.of("driver.tar"))
                    .apply();
            System.out.println("bundle: written");
        } catch (CdiException refusal) {
            System.out.println("bundle: " + refusal.findings().get(0).code());
        }
    }
}
