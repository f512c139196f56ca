package dev.cdigen.cli;

import dev.cdigen.containerd.Containerd;
import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.containerd.Snippet;
import dev.cdigen.internal.text.Members;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

final class RuntimeConfigureCommand extends Action {
    private final EngineFlags target = include(new EngineFlags());

    private final Flag<String> name =
            add(Flag.text("--nvidia-runtime-name NAME", "The runtime's name (default: nvidia).")
                    .rare());

    private final Flag<String> binary = add(Flag.text(
                    "--nvidia-runtime-path --runtime-path FILE",
                    "The runtime's program (default: /usr/bin/nvidia-container-runtime).")
            .rare());

    private final Flag<Boolean> setAsDefault = add(
            Flag.toggle("--set-as-default --nvidia-set-as-default", "Use the runtime for every pod that names none."));

    private final Flag<String> devices = add(Flag.text(
                    "--inject DEVICE",
                    "Give DEVICE, such as nvidia.com/gpu=all, to every pod that uses this runtime. Repeatable.")
            .repeatable());

    private final Flag<Boolean> plainRunc = add(
            Flag.toggle("--plain-runc", "Make the runtime plain runc, for pods that name it and use a device plugin."));

    private final Flag<String> runtimeClass =
            add(Flag.text("--runtime-class FILE", "Also write the runtime's RuntimeClass."));

    private final Flag<Boolean> cdi = add(Flag.toggle(
                    "--cdi.enabled --cdi.enable --enable-cdi",
                    "Turn CDI on, which is the default where it exists. With =false, leave it as it is.")
            .rare());

    private final Flag<Boolean> cdiOnly = add(Flag.toggle("--cdi-only", "Turn CDI on, and add no runtime."));

    private final Flag<String> dropIn = add(
            Flag.text("--drop-in-config FILE", "Write the settings to FILE, and import it. Default: edit in place."));

    private final Flag<Boolean> enableCri = add(Flag.toggle("--enable-cri", "Turn CRI on if the config disables it."));

    private final Flag<Snippet.Format> print = add(Flag.choice(
            "--print FORM",
            "Touch nothing, and print the settings as toml, nix, kind or k3s.",
            List.of(Snippet.Format.values())));

    private final EngineEditFlags engine = include(new EngineEditFlags());

    private final WriteFlags write = include(new WriteFlags());

    private final RuntimeConfigureRefusals refusals = include(new RuntimeConfigureRefusals());

    RuntimeConfigureCommand() {
        super(
                "configure",
                "Turn an engine's CDI on, and add a runtime for GPU containers.%nNothing is restarted.",
                "cdi runtime configure --plain-runc --dry-run");
    }

    @Override
    void run(Report report) throws IOException {
        refusals.requireNone();
        Optional<Containerd> containerd = target.containerd();
        if (containerd.isEmpty() || engine.isAnyGiven()) {
            report.write(target.label(), engine.configure(target.engine(), given()), write);
        } else if (print.isGiven()) {
            print(containerd.get(), report);
        } else {
            report.write(target.label(), containerd.get().configure(options()), write);
        }
    }

    private void print(Containerd containerd, Report report) throws IOException {
        if (write.isAnyGiven()) {
            throw new UsageException("--print writes nothing, so --check, --diff and --dry-run do not apply");
        }
        Snippet snippet = containerd.print(options(), print.get());
        report.add(snippet.findings());
        report.printResult(snippet.text());
        report.addMembers(Members.with("text", snippet.text()));
    }

    private RuntimeOptions options() {
        RuntimeOptions options = RuntimeOptions.defaults()
                .withSetAsDefault(setAsDefault.isOn())
                .withCdiOnly(cdiOnly.isOn())
                .withPlainRunc(plainRunc.isOn())
                .withInjectedDevices(devices.values())
                .withEnableCri(enableCri.isOn());
        options = name.isGiven() ? options.withRuntimeName(name.get()) : options;
        options = binary.isGiven() ? options.withRuntimePath(binary.get()) : options;
        options = runtimeClass.isGiven() ? options.withRuntimeClassFile(runtimeClass.get()) : options;
        options = cdi.isGiven() ? options.withCdi(cdi.get()) : options;
        // nvidia-ctk's way to ask for no drop-in is an empty name.
        return dropIn.orElse("").isEmpty() ? options : options.withDropIn(dropIn.get());
    }
}
