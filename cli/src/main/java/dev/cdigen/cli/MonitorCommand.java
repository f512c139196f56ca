package dev.cdigen.cli;

import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.plugin.Monitor;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** {@code cdi kubernetes monitor}. */
final class MonitorCommand extends Action {
    private final OfferFlags offer = include(new OfferFlags());
    private final RootFlag root = include(new RootFlag());
    private final Flag<Path> nvidiaSmi = add(HostFlags.nvidiaSmi());

    MonitorCommand() {
        super(
                "monitor",
                "Watch the GPUs' health and write the node's labels.%nIt runs until stopped.",
                "sudo cdi kubernetes monitor");
        // The monitor's unit passes all of the plugin's options, so that the labels agree with the offer.
        add(Flag.text("--cri-socket PATH", "Has no effect.").hidden());
    }

    /** Prints each new state. No warning ends this, even under --strict: a faulty GPU is when it is needed most. */
    @Override
    void run(Report report) throws IOException {
        try (Monitor monitor = new Monitor(
                Machine.of(root.host()),
                nvidiaSmi.value(),
                offer.options(),
                () -> Duration.ofNanos(System.nanoTime()))) {
            Monitor.State shown = null;
            while (true) {
                monitor.awaitNextStep();
                Monitor.State state = monitor.step();
                if (!state.equals(shown)) {
                    Report update = newReport();
                    update.add(state.findings());
                    update.print("watching " + state.gpus() + (state.gpus() == 1 ? " GPU\n" : " GPUs\n"));
                    print(update);
                    shown = state;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
