package dev.cdigen.doctor;

import static dev.cdigen.internal.finding.Mentions.inJava;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.host.Host;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Hook;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Installs specs on imitation hosts, and puts findings in the shapes that tests compare. */
final class Clinic {
    static final String SPEC = "/etc/cdi/nvidia.json";
    static final String CONFIG = "/etc/containerd/config.toml";
    static final String ANEW = "write the spec again, adding any earlier options: ";
    static final String REGENERATE = ANEW + inJava(Job.GENERATE.with(Option.OUTPUT.with(SPEC)));
    static final String HOOK = "/usr/bin/nvidia-cdi-hook";

    private Clinic() {}

    static FakeHost desktop() {
        return Hosts.debian(FakeHost.create());
    }

    static FakeHost orin() {
        return Hosts.jetsonOrin(FakeHost.create());
    }

    /** A Thor board with a discrete GPU, whose minor is 1. */
    static FakeHost thorWithDiscreteGpu() {
        return Hosts.drm(Hosts.gpu(thor(), "NVIDIA RTX PRO 6000", "0005:01:00.0", 1), "0005:01:00.0", 1);
    }

    static FakeHost thor() {
        FakeHost host = Hosts.bareJetson("dev, /dev/nvidia0\ndev, /dev/nvidiactl\ndev, /dev/nvmap\n")
                .remove("/dev/nvhost-ctrl-gpu")
                .node("/dev/nvmap")
                .file("/etc/nv_tegra_release", "# R38 (release), REVISION: 2.0\n");
        return Hosts.gpu(Hosts.kernelDriver(host), "NVIDIA Thor", "0000:01:00.0", 0);
    }

    /** Generates the default spec and installs it. */
    static FakeHost withOurSpec(FakeHost host) throws IOException {
        return install(host, Outcome.of(host).spec());
    }

    static FakeHost install(FakeHost host, Spec spec) {
        return host.file(SPEC, spec.text(SpecFormat.JSON));
    }

    /** Installs what another generator might write: the default spec, with its shared edits changed. */
    static FakeHost withEditedSpec(FakeHost host, Predicate<String> dropped, Consumer<ContainerEdits.Builder> more)
            throws IOException {
        Spec ours = Outcome.of(host).spec();
        ContainerEdits.Builder edits = ContainerEdits.builder();
        ours.edits().mounts().stream()
                .filter(mount -> !dropped.test(mount.hostPath()))
                .forEach(edits::addMount);
        ours.edits().deviceNodes().stream()
                .filter(node -> !dropped.test(node.path()))
                .forEach(edits::addDeviceNode);
        more.accept(edits);
        Spec.Builder spec = Spec.builder(ours.kind()).edits(edits.build());
        ours.devices().forEach(spec::addDevice);
        return install(host, spec.build());
    }

    static FakeHost withSpecLacking(FakeHost host, String pathPart) throws IOException {
        return withEditedSpec(host, path -> path.contains(pathPart), edits -> {});
    }

    static FakeHost withSpecPlus(FakeHost host, Consumer<ContainerEdits.Builder> more) throws IOException {
        return withEditedSpec(host, path -> false, more);
    }

    /** Returns a host with no NVIDIA driver, and another vendor's spec whose one device has {@code edits}. */
    static FakeHost otherVendor(String edits) {
        return FakeHost.create().file("/etc/cdi/acme.yaml", """
                cdiVersion: 0.5.0
                kind: acme.example/npu
                devices:
                - name: first
                  containerEdits: {%s}
                """.formatted(edits));
    }

    static Mount bind(String hostPath, String containerPath) {
        return Mount.of(hostPath, containerPath, List.of("ro", "bind"));
    }

    static Hook hook(String... arguments) {
        List<String> args = Stream.concat(Stream.of("nvidia-cdi-hook"), Stream.of(arguments))
                .toList();
        return Hook.of("createContainer", HOOK, args, List.of());
    }

    /** Returns each error and warning as its code and message. */
    static List<String> alarms(Doctor doctor) throws IOException {
        return said(doctor, finding -> finding.severity() != Severity.NOTE);
    }

    static List<String> alarms(Host host) throws IOException {
        return alarms(Doctor.on(host));
    }

    static List<String> notes(Doctor doctor) throws IOException {
        return said(doctor, finding -> finding.severity() == Severity.NOTE);
    }

    static List<String> alarmCodes(Doctor doctor) throws IOException {
        return alarms(doctor).stream()
                .map(alarm -> alarm.substring(0, alarm.indexOf(':')))
                .toList();
    }

    /** Returns the one finding that has this code. */
    static Finding only(String code, Doctor doctor) throws IOException {
        List<Finding> all = doctor.examine().findings();
        List<Finding> matching =
                all.stream().filter(finding -> finding.code().equals(code)).toList();
        assertEquals(1, matching.size(), all::toString);
        return matching.get(0);
    }

    private static List<String> said(Doctor doctor, Predicate<Finding> wanted) throws IOException {
        return doctor.examine().findings().stream()
                .filter(wanted)
                .map(finding -> finding.code() + ": " + finding.message())
                .toList();
    }
}
