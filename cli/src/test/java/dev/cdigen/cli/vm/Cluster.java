package dev.cdigen.cli.vm;

import dev.cdigen.cli.Protobuf;
import java.io.IOException;
import java.util.Base64;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Runs the cluster of a {@link ClusterDisk}, and its pods, whose image is {@code /root/image.tar}. */
final class Cluster {
    /** In place of a RuntimeClass's name, for a pod that has none. */
    static final String NO_CLASS = "null";

    private static final String PODS = "api/v1/namespaces/default/pods";
    private static final String POD = """
            apiVersion: v1
            kind: Pod
            metadata: {name: %s}
            spec:
              runtimeClassName: %s
              nodeSelector: {%s}
              hostNetwork: true
              restartPolicy: Never
              containers: %s
              volumes:
              - {name: device-plugins, hostPath: {path: /var/lib/kubelet/device-plugins}}
              - {name: pod-resources, hostPath: {path: /var/lib/kubelet/pod-resources}}
            """;

    private final VirtualMachine machine;

    Cluster(VirtualMachine machine) {
        this.machine = machine;
    }

    /** Starts the API server, which is slow, so that it comes up beside whatever else a test does first. */
    void start(String containerd) throws IOException {
        sh("systemctl start etcd kube-apiserver");
        chooseContainerd(containerd);
        sh("systemctl start containerd; ctr -n k8s.io images import image.tar");
    }

    void awaitNode() throws IOException {
        machine.await("api readyz");
        sh("systemctl start kube-scheduler kubelet");
        machine.await("api api/v1/nodes/node");
    }

    /** From its next start, containerd is the release that a Debian suite has. */
    void chooseContainerd(String suite) throws IOException {
        sh("ln -sf /root/containerd/" + suite + "/* /usr/local/bin");
    }

    /** Restarts a unit, and waits for the kubelet to hear of GPUs again. The node's status would lag behind that. */
    void restartAndAwaitOffer(String unit) throws IOException {
        String offers = "journalctl -u kubelet | grep -c 'Processed device updates.*nvidia.com/gpu'";
        String before = machine.run(offers).requireSuccess().strip();
        sh("systemctl restart " + unit);
        machine.await("[ $(" + offers + ") -gt " + before + " ]");
    }

    /** Waits until the scheduler may hand out this many GPUs. */
    void awaitGpus(int count) throws IOException {
        machine.await("api api/v1/nodes/node | sed -n '/\"allocatable\"/,/}/p' | grep '\"nvidia.com/gpu\": \"" + count
                + "\"'");
    }

    void createRuntimeClass(String manifest) throws IOException {
        create("apis/node.k8s.io/v1/runtimeclasses", manifest);
    }

    void createPod(String name, String runtimeClass, Container... containers) throws IOException {
        createPod(name, runtimeClass, "", containers);
    }

    /** {@code nodeSelector} is the labels that the pod's node must have, as {@code KEY: VALUE, ...}. */
    void createPod(String name, String runtimeClass, String nodeSelector, Container... containers) throws IOException {
        create(
                PODS,
                POD.formatted(
                        name,
                        runtimeClass,
                        nodeSelector,
                        Stream.of(containers).map(Container::toYaml).toList()));
    }

    /** Returns at once. The scheduler frees a pod's GPU when the pod has ended. */
    void delete(String... pods) throws IOException {
        for (String pod : pods) {
            sh("api " + PODS + "/" + pod + " -X DELETE");
        }
    }

    /** Waits until the kubelet has stopped a deleted pod's containers, since only then does it remove the pod. */
    void awaitGone(String pod) throws IOException {
        machine.await("api " + PODS + "/" + pod + " | grep '\"reason\": \"NotFound\"'");
    }

    void deleteAll() throws IOException {
        sh("api " + PODS + " -X DELETE");
        machine.await("api " + PODS + " | grep '\"items\": \\[\\]'");
    }

    void awaitStatus(String pod, String text) throws IOException {
        machine.await("api " + PODS + "/" + pod + " | grep '" + text + "'");
    }

    /** Returns the first line that a container's program writes. */
    String seenBy(String pod, Container container) throws IOException {
        return awaitLine(pod, container, "stdout", 1);
    }

    /** Returns a line that a running container's program began after this was called. */
    String stillSeenBy(String pod, Container container) throws IOException {
        String lines = machine.run("grep -c ' stdout ' " + log(pod, container)).requireSuccess();
        return awaitLine(pod, container, "stdout", Integer.parseInt(lines.strip()) + 2);
    }

    /** Returns the first line of standard error in a container's log, which only its runtime writes. */
    String warningTo(String pod, Container container) throws IOException {
        return awaitLine(pod, container, "stderr", 1);
    }

    /** Runs the probe once more in a container, through the shim and the runtime as {@code kubectl exec} would. */
    String seenOnEntering(String pod, Container container) throws IOException {
        return machine.run("ctr -n k8s.io tasks exec --exec-id visit " + id(pod, container) + " /probe once")
                .requireSuccess()
                .strip();
    }

    /** Returns a line for each file that matches {@code pattern} in a running container's {@code /dev}. */
    String nodesOf(String pod, Container container, String pattern) throws IOException {
        return machine.run("cd %s/dev; stat -c %%n %s".formatted(root(pod, container), pattern))
                .requireSuccess()
                .strip();
    }

    /**
     * Returns each allocated device as {@code POD RESOURCE ID}, asking through the socket that a container has mounted.
     * The field numbers are those of k8s.io/kubelet 0.34, {@code pkg/apis/podresources/v1/api.proto}.
     */
    Set<String> allocationsSeenBy(String pod, Container container) throws IOException {
        String answer = machine.run("""
                        cd %s/var/lib/kubelet/pod-resources
                        head -c 5 /dev/zero | curl -sS --http2-prior-knowledge --unix-socket kubelet.sock --data-binary @- \
                          -H 'Content-Type: application/grpc' http://localhost/v1.PodResourcesLister/List | tail -c +6 | base64 -w0
                        """.formatted(root(pod, container))).requireSuccess();
        Set<String> allocations = new TreeSet<>();
        for (byte[] owner : Protobuf.fields(Base64.getDecoder().decode(answer), 1)) {
            for (byte[] user : Protobuf.fields(owner, 3)) {
                for (byte[] device : Protobuf.fields(user, 2)) {
                    allocations.add(String.join(
                            " ", Protobuf.text(owner, 1), Protobuf.text(device, 1), Protobuf.text(device, 2)));
                }
            }
        }
        return allocations;
    }

    private String root(String pod, Container container) throws IOException {
        return "/proc/$(cat /run/containerd/*.task/k8s.io/" + id(pod, container) + "/init.pid)/root";
    }

    /** The kubelet has the container's ID in the name of a link to its log. */
    private String id(String pod, Container container) throws IOException {
        return machine.await("ls /var/log/containers | grep -oP '^%s_default_%s-\\K\\w{64}'"
                        .formatted(pod, container.name()))
                .strip();
    }

    private String awaitLine(String pod, Container container, String stream, int number) throws IOException {
        return machine.await("sed -n 's/^[^ ]* %s F //p' %s | sed -n %sp | grep ."
                        .formatted(stream, log(pod, container), number))
                .strip();
    }

    private static String log(String pod, Container container) {
        return "/var/log/pods/default_" + pod + "_*/" + container.name() + "/0.log";
    }

    private void create(String collection, String manifest) throws IOException {
        sh("api " + collection + " --data-binary @- <<'EOF'\n" + manifest + "EOF");
    }

    private void sh(String script) throws IOException {
        machine.run(script).requireSuccess();
    }
}
