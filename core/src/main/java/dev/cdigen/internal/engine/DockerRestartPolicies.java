package dev.cdigen.internal.engine;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.finding.Advice;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.VisibleHost;
import dev.cdigen.internal.text.Json;
import dev.cdigen.internal.text.JsonObject;
import dev.cdigen.internal.text.SyntaxException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the containers that Docker fails to start again. Before 28.2 it restores containers before it registers its CDI
 * driver (moby issue 49989, {@code cmd/dockerd/daemon.go}), so one that asks for a CDI device stays down.
 */
final class DockerRestartPolicies {
    private DockerRestartPolicies() {}

    /** Reads the containers' files, which only their daemon's user may. */
    static List<Finding> check(Installation docker) throws IOException {
        if (!docker.isBefore("28.2.0")) {
            return List.of();
        }
        VisibleHost host = docker.host();

        List<Finding> findings = new ArrayList<>();
        for (HostPath directory : DockerData.containers(docker)) {
            if (staysDown(host.peekText(directory.append("hostconfig.json")))) {

                findings.add(Code.NOT_SET_UP_FOR_BOOT.at(
                        "container " + DockerData.name(host, directory),
                        "it stays down after a reboot, as " + docker
                                + " ignores the restart policy of a container with a CDI device",
                        "upgrade to Docker 28.2, or create it with `driver: nvidia` in Compose, or with this in place of --device"
                                + Advice.paste("--gpus all")));
            }
        }
        return findings;
    }

    private static boolean staysDown(String hostConfig) {
        try {
            JsonObject settings = new JsonObject(Json.parse(hostConfig));
            boolean asksForCdi = false;
            for (JsonObject request : settings.objects("DeviceRequests")) {
                asksForCdi |= request.text("Driver").equals("cdi");
            }
            return asksForCdi
                    && !List.of("", "no")
                            .contains(settings.object("RestartPolicy").text("Name"));
        } catch (SyntaxException noRequests) {
            return false;
        }
    }
}
