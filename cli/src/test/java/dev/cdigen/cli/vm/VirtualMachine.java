package dev.cdigen.cli.vm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.fail;

import dev.cdigen.testing.Exec;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * An emulated machine with systemd and no network, for programs that change kernel settings, cgroups or firewall rules.
 *
 * <pre>{@code
 * try (VirtualMachine machine = VirtualMachine.boot(Disk.of("node", directory).withCdi())) {
 *     machine.run("systemctl start containerd").requireSuccess();
 *     machine.await("ctr version");
 * }
 * }</pre>
 */
public final class VirtualMachine implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(8);
    private static final Duration TIME_LIMIT = PATIENCE.multipliedBy(2);

    private record Board(String qemu, String console) {}

    /** By Debian's name. Each processor is a plain one, as those are the quickest to emulate. */
    private static final Map<String, Board> BOARDS = Map.of(
            "amd64", new Board("qemu-system-x86_64 -cpu Nehalem", "ttyS0"),
            "arm64", new Board("qemu-system-aarch64 -machine virt -cpu cortex-a57", "ttyAMA0"));

    /** Takes a script on each line, and answers with its exit code and its two outputs. Text travels as base64. */
    private static final String AGENT = """
            #!/bin/sh
            for port in /dev/vport*; do exec <>"$port" >&0; done
            export HOME=/root
            mkdir -p /root /run/agent
            cd /root
            echo ready
            while read -r script; do
              echo "$script" | base64 -d >/run/agent/script
              sh -eu /run/agent/script </dev/null >/run/agent/out 2>/run/agent/err
              echo "$? $(base64 -w0 /run/agent/out) $(base64 -w0 /run/agent/err)"
            done
            """;

    private final ProcessBuilder launch;
    private final Path console;
    private volatile Process qemu;

    private VirtualMachine(ProcessBuilder launch, Path console) throws IOException {
        this.launch = launch;
        this.console = console;
        this.qemu = launch.start();
    }

    /** Boots as far as {@code basic.target}, so that a test starts each service that it wants. */
    public static VirtualMachine boot(Disk disk) throws IOException {
        return boot(disk, "-smp 2");
    }

    /**
     * Boots with a clock that, while the guest is busy, counts its instructions. Its daemons then see a quick processor
     * however slow or loaded this machine is: none times out, and their periodic work leaves room for the test's.
     */
    static VirtualMachine bootInSlowMotion(Disk disk) throws IOException {
        return boot(disk, "-smp 1 -icount shift=0");
    }

    private static VirtualMachine boot(Disk disk, String processors) throws IOException {
        disk.file("/usr/lib/agent", AGENT)
                .file("/etc/systemd/system/agent.service", "[Service]\nExecStart=/usr/lib/agent\n");
        Board board = BOARDS.get(Files.readString(disk.part("architecture")).strip());
        Path image = disk.image();
        Path console = Files.createFile(image.resolveSibling("console.log"));
        // With this signal, qemu ends even if the tests are killed.
        List<String> command = new ArrayList<>(List.of(("setpriv --pdeathsig KILL " + board.qemu()
                        + " -accel tcg " + processors + " -m 3072 -nic none -nodefaults -display none -no-reboot"
                        + " -device virtio-rng-pci -device virtio-serial-pci"
                        + " -chardev stdio,id=agent,signal=off -device virtserialport,chardev=agent")
                .split(" ", -1)));
        command.addAll(List.of("-kernel", disk.part("kernel").toString()));
        command.addAll(List.of("-initrd", disk.part("initrd").toString()));
        command.addAll(List.of("-drive", "if=virtio,format=raw,cache=unsafe,file=" + image));
        command.addAll(List.of("-serial", "file:" + console));
        command.addAll(List.of(
                "-append",
                "console=" + board.console() + " quiet panic=-1 mitigations=off nowatchdog tsc=reliable"
                        + " norandmaps init_on_alloc=0 cryptomgr.notests systemd.mask=systemd-hwdb-update.service"
                        + " systemd.unit=basic.target systemd.wants=agent.service systemd.default_timeout_start_sec="
                        + PATIENCE.toSeconds()));
        VirtualMachine machine = new VirtualMachine(
                new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.appendTo(console.toFile())), console);
        machine.answer("the boot");
        return machine;
    }

    /** Cuts the power once the disk is in order, so that no service stops cleanly, and boots as at first. */
    void reboot() throws IOException {
        run("sync; echo u >/proc/sysrq-trigger; until dmesg | grep -q 'Emergency Remount complete'; do :; done");
        close();
        qemu = launch.start();
        answer("the second boot");
    }

    /** Runs a script as root, in {@code /root}, under {@code sh -eu}. */
    public Exec run(String script) throws IOException {
        Writer scripts = qemu.outputWriter(UTF_8);
        scripts.write(Base64.getEncoder().encodeToString(script.getBytes(UTF_8)) + "\n");
        scripts.flush();
        String[] fields = answer(script).split(" ", -1);
        return new Exec(Integer.parseInt(fields[0]), decode(fields[1]), decode(fields[2]));
    }

    /** Repeats a script until it succeeds, and returns its output. Fails with the end of the journal if it never does. */
    public String await(String script) throws IOException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        Exec last = run(script);
        while (last.exitCode() != 0) {
            if (System.nanoTime() > deadline) {
                fail(script + "\nnever succeeded: " + last
                        + run("journalctl -n 80").out());
            }
            last = run("sleep 1\n" + script);
        }
        return last.out();
    }

    @Override
    public void close() {
        qemu.destroyForcibly().onExit().join();
    }

    private String answer(String awaited) throws IOException {
        CompletableFuture<Void> watchdog = CompletableFuture.runAsync(
                this::close, CompletableFuture.delayedExecutor(TIME_LIMIT.toSeconds(), TimeUnit.SECONDS));
        String line = qemu.inputReader(UTF_8).readLine();
        watchdog.cancel(false);
        return line != null ? line : fail("no answer to " + awaited + "\n" + Files.readString(console, ISO_8859_1));
    }

    private static String decode(String base64) {
        return new String(Base64.getDecoder().decode(base64), UTF_8);
    }
}
