package dev.cdigen.cli.vm;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Puts on a disk the programs, units and settings of a Kubernetes cluster of one node. */
final class ClusterDisk {
    private static final Map<String, String> DAEMONS = Map.of(
            "etcd",
            "--data-dir /var/lib/etcd --heartbeat-interval 1000 --election-timeout 5000",
            "kube-scheduler",
            "--kubeconfig kubeconfig --leader-elect=false --secure-port 0",
            "kubelet",
            "--kubeconfig kubeconfig --config kubelet.yaml --housekeeping-interval 5m --vmodule manager=2");

    /** No controller would lift a new node's taint. */
    private static final String API_SERVER =
            "--etcd-servers http://127.0.0.1:2379 --secure-port 443 --advertise-address 127.0.0.1"
                    + " --endpoint-reconciler-type none --service-cluster-ip-range 10.0.0.0/24"
                    + " --tls-cert-file cert --tls-private-key-file key --token-auth-file tokens.csv"
                    + " --service-account-issuer test --service-account-key-file cert"
                    + " --service-account-signing-key-file key --enable-priority-and-fairness=false"
                    + " --disable-admission-plugins TaintNodesByCondition";

    private static final String CONTROLLER_MANAGER = "--kubeconfig kubeconfig --leader-elect=false --secure-port 0"
            + " --root-ca-file cert --controllers daemonset,garbagecollector,job,root-ca-cert-publisher,serviceaccount";

    /** The pods' gateway is the node, and has the address of the API server's service. So no proxy is needed. */
    private static final String POD_NETWORK = """
            {"cniVersion": "1.0.0", "name": "pods",
             "plugins": [{"type": "ptp", "ipam": {"type": "host-local", "subnet": "10.0.0.0/24"}}]}
            """;

    private static final String UNIT = """
            [Service]
            WorkingDirectory=/etc/kubernetes
            Environment=GOGC=400
            ExecStart=/usr/local/bin/%s %s
            Restart=always
            RestartSec=1
            """;

    private static final String KUBECONFIG = """
            {apiVersion: v1, kind: Config, current-context: test,
             clusters: [{name: test, cluster: {server: "https://localhost", certificate-authority: cert}}],
             users: [{name: test, user: {token: test}}],
             contexts: [{name: test, context: {cluster: test, user: test}}]}
            """;

    private static final String KUBELET = """
            apiVersion: kubelet.config.k8s.io/v1beta1
            kind: KubeletConfiguration
            authentication: {webhook: {enabled: false}}
            authorization: {mode: AlwaysAllow}
            cgroupDriver: cgroupfs
            enableServer: false
            makeIPTablesUtilChains: false
            nodeStatusUpdateFrequency: 3s
            resolvConf: ""
            runtimeRequestTimeout: 8m
            """;

    /** {@code api PATH [curl's options]} asks the API server. Starting kubectl would take seconds each time. */
    private static final String API = """
            #!/bin/sh
            path=$1
            shift
            exec curl -sS --fail-with-body --cacert /etc/kubernetes/cert -H 'Authorization: Bearer test' \\
              -H 'Content-Type: application/yaml' "$@" "https://localhost/$path"
            """;

    private static final String CONTAINERD = """
            version = 2
            [plugins."io.containerd.grpc.v1.cri"]
            sandbox_image = "%s"
            [plugins."io.containerd.grpc.v1.cri".cni]
            bin_dir = "/usr/lib/cni"
            [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
            runtime_type = "io.containerd.runc.v2"
            [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
            SystemdCgroup = false
            """.formatted(Imitations.IMAGE);

    private ClusterDisk() {}

    /** Installs as little as runs single pods in the node's own network. Nothing makes service accounts. */
    static void install(Disk disk) throws IOException {
        installShared(disk);
        installDaemon(disk, "kube-apiserver", API_SERVER + ",ServiceAccount");
    }

    /** Installs Helm and what a chart needs too: controllers, service accounts, roles, and a network for pods. */
    static void installForCharts(Disk disk) throws IOException {
        installShared(disk);
        installDaemon(disk, "kube-apiserver", API_SERVER + " --authorization-mode RBAC --allow-privileged");
        installDaemon(disk, "kube-controller-manager", CONTROLLER_MANAGER);
        for (String plugin : List.of("host-local", "loopback", "ptp")) {
            disk.copy(Path.of("/usr/lib/cni", plugin), "/usr/lib/cni/" + plugin);
        }
        disk.file("/etc/cni/net.d/pods.conflist", POD_NETWORK)
                .copy(Project.TOOLS.resolve("helm/bin/helm"), "/usr/local/bin/helm");
    }

    private static void installDaemon(Disk disk, String name, String options) throws IOException {
        disk.copy(Project.TOOLS.resolve("kubernetes/bin/" + name), "/usr/local/bin/" + name)
                .file("/etc/systemd/system/" + name + ".service", UNIT.formatted(name, options));
    }

    private static void installShared(Disk disk) throws IOException {
        for (Map.Entry<String, String> daemon : DAEMONS.entrySet()) {
            installDaemon(disk, daemon.getKey(), daemon.getValue());
        }
        for (String suite : List.of("trixie", "forky")) {
            disk.copy(Project.TOOLS.resolve("containerd/" + suite + "/usr/bin"), "/root/containerd/" + suite);
        }
        disk.file("/usr/local/bin/api", API)
                .copy(Project.TOOLS.resolve("kubernetes/bin/kubectl"), "/usr/local/bin/kubectl")
                .file("/etc/kubernetes/kubeconfig", KUBECONFIG)
                .file("/etc/kubernetes/kubelet.yaml", KUBELET)
                .file("/etc/kubernetes/tokens.csv", "test,test,test,system:masters\n")
                .file("/etc/containerd/config.toml", CONTAINERD)
                .file(
                        "/etc/systemd/system/containerd.service",
                        UNIT.formatted("containerd", "") + "Type=notify\nDelegate=yes\nKillMode=process\n");
        String certificate = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key"
                + " -out cert -subj /CN=localhost -addext subjectAltName=DNS:localhost,IP:10.0.0.1";
        Exec.run(new ProcessBuilder(certificate.split(" ", -1))
                        .directory(disk.path("/etc/kubernetes").toFile()))
                .requireSuccess();
    }
}
