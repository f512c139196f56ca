package dev.cdigen.cli;

import dev.cdigen.containerd.Containerd;
import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.containerd.Snippet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "configure",
        description = "Turn an engine's CDI on, and give containerd a runtime for GPU pods. Nothing is restarted.",
        footer = "  cdi runtime configure --set-as-default --diff")
final class RuntimeConfigureCommand extends Action {
    @Mixin
    private ContainerdOptions target = new ContainerdOptions();

    @Option(
            names = "--nvidia-runtime-name",
            order = 10,
            paramLabel = "NAME",
            description = "The runtime's name. Default: nvidia.")
    private @Nullable String name;

    @Option(
            names = {"--nvidia-runtime-path", "--runtime-path"},
            order = 11,
            paramLabel = "FILE",
            description = "Its program. Default: /usr/bin/nvidia-container-runtime.")
    private @Nullable String binary;

    @Option(
            names = {"--set-as-default", "--nvidia-set-as-default"},
            order = 12,
            description = "Make it the runtime of every pod that names none.")
    private boolean setAsDefault;

    @Option(
            names = "--inject",
            order = 12,
            paramLabel = "DEVICE",
            description =
                    "Make it runc, and give every one of its pods DEVICE, such as nvidia.com/gpu=all. Repeatable.")
    private List<String> devices = new ArrayList<>();

    @Option(
            names = "--plain-runc",
            order = 12,
            description = "Make it plain runc, for pods that name it and use a device plugin.")
    private boolean plainRunc;

    @Option(
            names = "--runtime-class",
            order = 13,
            paramLabel = "FILE",
            description = "Also write the RuntimeClass that selects it.")
    private @Nullable String runtimeClass;

    @Option(
            names = {"--cdi.enabled", "--cdi.enable", "--enable-cdi"},
            order = 14,
            description = "Turn CDI on, which is the default where it exists. With =false, leave it as it is.")
    private @Nullable Boolean cdi;

    @Option(names = "--cdi-only", order = 15, description = "Turn CDI on, and add no runtime.")
    private boolean cdiOnly;

    @Option(
            names = "--drop-in-config",
            order = 16,
            paramLabel = "FILE",
            description = "Write the settings to FILE, and import it. Default: edit in place.")
    private String dropIn = "";

    @Option(names = "--enable-cri", order = 17, description = "Turn CRI on if the config disables it.")
    private boolean enableCri;

    @Option(
            names = "--print",
            order = 18,
            paramLabel = "FORM",
            description = "Touch nothing, and print the settings as toml, nix, kind or k3s.")
    private Snippet.@Nullable Format print;

    @Mixin
    private EngineEditOptions engine = new EngineEditOptions();

    @Mixin
    private WriteOptions write = new WriteOptions();

    @Mixin
    private RuntimeConfigureRefusals refusals = new RuntimeConfigureRefusals();

    @Override
    void run(Report report) throws IOException {
        refusals.requireNone();
        if (!target.isPlainContainerd() || engine.isAnyGiven()) {
            engine.configure(target.engine(), report, write);
            return;
        }
        Containerd containerd = target.containerd();
        if (print == null) {
            report.write("containerd", containerd.configure(options()), write);
            return;
        }
        if (write.isAnyGiven()) {
            throw usageError("--print writes nothing, so --check, --diff and --dry-run do not apply");
        }
        Snippet snippet = containerd.print(options(), print);
        report.add(snippet.findings());
        report.printResult(snippet.text());
        report.addMembers(json -> json.writeStringProperty("text", snippet.text()));
    }

    private RuntimeOptions options() {
        RuntimeOptions options = RuntimeOptions.defaults()
                .withSetAsDefault(setAsDefault)
                .withCdiOnly(cdiOnly)
                .withPlainRunc(plainRunc)
                .withInjectedDevices(devices)
                .withEnableCri(enableCri);
        options = name == null ? options : options.withRuntimeName(name);
        options = binary == null ? options : options.withRuntimePath(binary);
        options = runtimeClass == null ? options : options.withRuntimeClassFile(runtimeClass);
        options = cdi == null ? options : options.withCdi(cdi);
        // nvidia-ctk's way to ask for no drop-in is an empty name.
        return dropIn.isEmpty() ? options : options.withDropIn(dropIn);
    }
}
