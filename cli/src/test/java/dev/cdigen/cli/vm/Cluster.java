package dev.cdigen.cli.vm;

import java.io.IOException;

/** Runs the cluster of a {@link ClusterDisk}, and its pods. Each runs {@code probe.c} from {@code /root/image.tar}. */
final class Cluster {
    private static final String PODS = "api/v1/namespaces/default/pods";
    private static final String POD = """
            apiVersion: v1
            kind: Pod
            metadata: {name: %s}
            spec:
              runtimeClassName: %s
              hostNetwork: true
              restartPolicy: Never
              containers:
              - name: main
                image: %s
                command: [/probe]
                env: [{name: NVIDIA_VISIBLE_DEVICES, value: all}]
                resources: {limits: {%s}}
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

    void createPod(String name, int gpus) throws IOException {
        createPod(name, gpus, "null");
    }

    void createPod(String name, int gpus, String runtimeClass) throws IOException {
        create(PODS, POD.formatted(name, runtimeClass, Imitations.IMAGE, gpus == 0 ? "" : "nvidia.com/gpu: " + gpus));
    }

    /** Returns at once. The scheduler frees a pod's GPU when the pod has ended. */
    void delete(String... pods) throws IOException {
        for (String pod : pods) {
            sh("api " + PODS + "/" + pod + " -X DELETE");
        }
    }

    void deleteAll() throws IOException {
        sh("api " + PODS + " -X DELETE");
        machine.await("api " + PODS + " | grep '\"items\": \\[\\]'");
    }

    void awaitStatus(String pod, String text) throws IOException {
        machine.await("api " + PODS + "/" + pod + " | grep '" + text + "'");
    }

    /** Returns the first line that the pod's program writes. */
    String seenBy(String pod) throws IOException {
        return awaitLine(pod, 1);
    }

    /** Returns a line that a running pod's program began after this was called. */
    String stillSeenBy(String pod) throws IOException {
        String lines = machine.run("cat " + log(pod) + " | wc -l").requireSuccess();
        return awaitLine(pod, Integer.parseInt(lines.strip()) + 2);
    }

    private String awaitLine(String pod, int number) throws IOException {
        return machine.await("sed -n " + number + "p " + log(pod) + " | cut -d' ' -f4- | grep .")
                .strip();
    }

    private static String log(String pod) {
        return "/var/log/pods/default_" + pod + "_*/main/0.log";
    }

    private void create(String collection, String manifest) throws IOException {
        sh("api " + collection + " --data-binary @- <<'EOF'\n" + manifest + "EOF");
    }

    private void sh(String script) throws IOException {
        machine.run(script).requireSuccess();
    }
}
