package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.host.FileStatus;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.DeviceNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Checks that the driver's nodes have the numbers that it uses now. Programs make these nodes with {@code mknod}, so
 * they outlive a module, which may get another major number when it is loaded again.
 *
 * <p>The numbers are those of nvidia-modprobe 610.43.03, in {@code modprobe-utils/nvidia-modprobe-utils.c}.
 */
final class NodeNumbers {
    /**
     * A family of nodes.
     *
     * @param path a pattern for their paths, in which a group is the minor number
     * @param driver a pattern for the name under which {@code /proc/devices} has their major number
     * @param minor the minor number, if the path has none
     */
    private record Family(String path, String driver, long minor) {}

    private static final String MAIN = "nvidia|nvidia-frontend";
    private static final List<Family> FAMILIES = List.of(
            new Family("/dev/nvidia(\\d{1,3})", MAIN, 0),
            new Family("/dev/nvidiactl", MAIN, 255),
            new Family("/dev/nvidia-modeset", MAIN, 254),
            new Family("/dev/nvidia-uvm", "nvidia-uvm", 0),
            new Family("/dev/nvidia-uvm-tools", "nvidia-uvm", 1),
            new Family("/dev/nvidia-caps/nvidia-cap(\\d{1,7})", "nvidia-caps", 0),
            new Family("/dev/nvidia-caps-imex-channels/channel(\\d{1,7})", "nvidia-caps-imex-channels", 0),
            new Family("/dev/nvidia-nvswitch(\\d{1,3})", "nvidia-nvswitch", 0),
            new Family("/dev/nvidia-nvswitchctl", "nvidia-nvswitch", 255));

    private NodeNumbers() {}

    static List<Finding> check(ExaminedSpec spec, Examination examination) throws IOException {
        VisibleHost host = examination.host();
        String drivers = host.peekText(HostPath.of("/proc/devices"));
        List<Finding> findings = new ArrayList<>();
        for (DeviceNode node : spec.all(ContainerEdits::deviceNodes)) {
            HostPath path = ExaminedSpec.source(node);
            Optional<String> expected = expected(path, drivers);
            host.peek(path)
                    .map(Resolved::status)
                    .filter(FileStatus::isDevice)
                    .map(status -> status.major() + ":" + status.minor())
                    .filter(numbers -> expected.isPresent() && !numbers.equals(expected.get()))
                    .ifPresent(numbers -> findings.add(Code.DEVICE_NODE_UNUSABLE.at(
                            path,
                            "this node has the numbers " + numbers + ", and the driver now uses "
                                    + expected.orElseThrow(),
                            "reboot, or make it again" + Advice.delete(path)
                                    + Advice.asRoot("systemctl start cdigen"))));
        }
        return findings;
    }

    /** Returns the numbers as in {@code 195:0}; nothing for another node, or if its driver is not loaded. */
    private static Optional<String> expected(HostPath node, String drivers) {
        for (Family family : FAMILIES) {
            Matcher path = Pattern.compile(family.path() + "$").matcher(node.toString());
            Matcher major = Pattern.compile("(?m)^ *(\\d+) (?:" + family.driver() + ")$")
                    .matcher(drivers);
            if (path.find() && major.find()) {
                return Optional.of(major.group(1) + ":" + (path.groupCount() > 0 ? path.group(1) : family.minor()));
            }
        }
        return Optional.empty();
    }
}
