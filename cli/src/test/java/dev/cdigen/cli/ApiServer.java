package dev.cdigen.cli;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs a script beside a real kube-apiserver, which listens on the loopback of a network namespace of its own. */
final class ApiServer {
    private static final String SERVER = """
            ip link set lo up
            openssl genrsa -out accounts.key 2048 2>/dev/null
            echo 'test,test,test,system:masters' >tokens.csv
            etcd --data-dir etcd >etcd.log 2>&1 &
            kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address 127.0.0.1 --advertise-address 127.0.0.1 \\
              --endpoint-reconciler-type none --cert-dir certs --token-auth-file tokens.csv \\
              --service-cluster-ip-range 10.0.0.0/24 --disable-admission-plugins ServiceAccount \\
              --authorization-mode RBAC --allow-privileged --service-account-issuer test \\
              --service-account-key-file accounts.key \\
              --service-account-signing-key-file accounts.key >server.log 2>&1 &
            k() { kubectl --server https://127.0.0.1:6443 --certificate-authority certs/apiserver.crt --token test "$@"; }
            export HELM_KUBEAPISERVER=https://127.0.0.1:6443 HELM_KUBECAFILE=certs/apiserver.crt HELM_KUBETOKEN=test
            until k get --raw /readyz >/dev/null 2>&1; do
              kill -0 $! && [ $SECONDS -lt 150 ] || { tail etcd.log server.log; exit 1; }
              sleep 1
            done
            start_controllers() {
              for setting in 'set-cluster test --server https://127.0.0.1:6443 --certificate-authority certs/apiserver.crt' \\
                'set-credentials test --token test' 'set-context test --cluster test --user test' 'use-context test'; do
                kubectl --kubeconfig kubeconfig config $setting >/dev/null
              done
              kube-controller-manager --kubeconfig kubeconfig --leader-elect=false --secure-port 0 \\
                --controllers daemonset-controller,job-controller >controller.log 2>&1 &
              kube-scheduler --kubeconfig kubeconfig --leader-elect=false --secure-port 0 >scheduler.log 2>&1 &
            }
            post() {
              curl -sS -o /dev/null -w '%{http_code}\\n' --cacert certs/apiserver.crt -H 'Authorization: Bearer test' \\
                -H 'Content-Type: application/yaml' --data-binary "@$2" "https://127.0.0.1:6443/$1?dryRun=All"
            }
            """;

    private ApiServer() {}

    /**
     * Returns the output of a script that has {@code k} for kubectl, {@code helm}, {@code post PATH FILE}, and {@code
     * start_controllers}, after which the pods of DaemonSets and Jobs are created and scheduled.
     */
    static String run(Path directory, CharSequence script) throws IOException {
        Files.writeString(directory.resolve("run.sh"), SERVER + script);
        ProcessBuilder shell = new ProcessBuilder(
                "unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc", "bash", "-eu", "run.sh");
        shell.environment().clear();
        shell.environment().put("HOME", directory.toString());
        shell.environment()
                .put(
                        "PATH",
                        "/usr/sbin:/usr/bin:" + Project.TOOLS.resolve("kubernetes/bin") + ":"
                                + Project.TOOLS.resolve("helm/bin"));
        return Exec.run(shell.directory(directory.toFile())).requireSuccess();
    }
}
