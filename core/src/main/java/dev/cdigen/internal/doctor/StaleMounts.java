package dev.cdigen.internal.doctor;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.spec.Mount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks that the source of every mount exists. Each cause is one finding, however many mounts it affects. */
final class StaleMounts {
    /** Each of these services keeps its socket in a directory of its own name, and only while it runs. */
    private static final Pattern SERVICE_SOCKET =
            Pattern.compile(".*/run/(nvidia-fabricmanager|nvidia-persistenced)/socket");

    private StaleMounts() {}

    static List<Finding> check(ExaminedSpec spec, Examination examination) throws IOException {
        List<Finding> findings = new ArrayList<>();
        Map<String, Mount> files = new LinkedHashMap<>();
        for (Mount mount : examination.delivered(spec).missingMounts()) {
            Matcher socket = SERVICE_SOCKET.matcher(mount.hostPath());
            if (socket.matches()) {
                findings.add(Code.SERVICE_STOPPED.at(
                        spec.locate(mount),
                        "containers will not start, because " + socket.group(1) + " is not running and the spec mounts"
                                + " its socket",
                        "run `systemctl start " + socket.group(1) + "`"));
            } else {
                files.putIfAbsent(mount.hostPath(), mount);
            }
        }
        // Start the service first: a spec that is written while it is down lacks its socket.
        String fix = (findings.isEmpty() ? "" : "once the service runs, ") + examination.regenerate(spec);
        findings.addAll(Phrases.stale(spec, files, "containers will not start, as the host lacks ", fix));
        return findings;
    }
}
