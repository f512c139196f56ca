package dev.cdigen.cli.vm;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Puts on a disk the programs, units and settings of a Kubernetes cluster of one node. */
final class ClusterDisk {
    /** No controller manager runs, so nothing would make a service account or lift a new node's taint. */
    private static final Map<String, String> DAEMONS = Map.of(
            "etcd",
            "--data-dir /run/etcd --heartbeat-interval 1000 --election-timeout 5000",
            "kube-apiserver",
            "--etcd-servers http://127.0.0.1:2379 --bind-address 127.0.0.1 --advertise-address 127.0.0.1"
                    + " --endpoint-reconciler-type none --service-cluster-ip-range 10.0.0.0/24"
                    + " --tls-cert-file cert --tls-private-key-file key --token-auth-file tokens.csv"
                    + " --service-account-issuer test --service-account-key-file cert"
                    + " --service-account-signing-key-file key --enable-priority-and-fairness=false"
                    + " --disable-admission-plugins ServiceAccount,TaintNodesByCondition",
            "kube-scheduler",
            "--kubeconfig kubeconfig --leader-elect=false --secure-port 0",
            "kubelet",
            "--kubeconfig kubeconfig --config kubelet.yaml --housekeeping-interval 5m --vmodule manager=2");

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
             clusters: [{name: test, cluster: {server: "https://localhost:6443", certificate-authority: cert}}],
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
              -H 'Content-Type: application/yaml' "$@" "https://localhost:6443/$path"
            """;

    private static final String CONTAINERD = """
            version = 2
            [plugins."io.containerd.grpc.v1.cri"]
            sandbox_image = "%s"
            [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
            runtime_type = "io.containerd.runc.v2"
            [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
            SystemdCgroup = false
            """.formatted(Imitations.IMAGE);

    private ClusterDisk() {}

    static void install(Disk disk) throws IOException {
        for (Map.Entry<String, String> daemon : DAEMONS.entrySet()) {
            String name = daemon.getKey();
            disk.copy(Project.TOOLS.resolve("kubernetes/bin/" + name), "/usr/local/bin/" + name)
                    .file("/etc/systemd/system/" + name + ".service", UNIT.formatted(name, daemon.getValue()));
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
                + " -out cert -subj /CN=localhost -addext subjectAltName=DNS:localhost";
        Exec.run(new ProcessBuilder(certificate.split(" ", -1))
                        .directory(disk.path("/etc/kubernetes").toFile()))
                .requireSuccess();
    }
}
