package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Helm and a real API server judge the chart. Its pods run in {@code HelmIT}. */
class ChartIT {
    private static final Path CHART = Project.ROOT.resolve("cli/packaging/helm/cdigen");

    @TempDir
    Path directory;

    @Test
    void passesLintAndNamesTheImageOfThisRelease() throws IOException {
        String version = System.getProperty("cdigen.version");

        helm("lint", "--strict", CHART).requireSuccess();

        assertTrue(helm("show", "chart", CHART).requireSuccess().contains("\nversion: " + version + "\n"));
        assertTrue(helm("template", CHART).requireSuccess().contains("\"localhost/cdigen:" + version + '"'));
    }

    @Test
    void scriptsOfTheImageArePlainPosixShell() throws IOException {
        try (Stream<Path> scripts = Files.list(Project.ROOT.resolve("cli/src/image"))) {
            Exec.run(Stream.concat(Stream.of("shellcheck"), scripts).toArray()).requireSuccess();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            replicas=0                  | /replicas               | want 1
            replicas=1001               | /replicas               | want 1,000
            replicas=two                | /replicas               | want integer
            migStrategy=none            | /migStrategy            | 'mixed', 'single'
            undoDelaySeconds=2m         | /undoDelaySeconds       | want integer
            labelNodes=no               | /labelNodes             | want boolean
            nodeSelector.gpu=true       | /nodeSelector/gpu       | want string
            nodeSelector.gpu=a b        | /nodeSelector/gpu       | does not match pattern
            tolerations[0].operator=Any | /tolerations/0/operator | 'Equal', 'Exists'
            image.pullPolicy=always     | /image/pullPolicy       | 'Always', 'IfNotPresent', 'Never'
            replica=2                   | 'replica'               | 'replicas', 'migStrategy', 'nodeSelector'
            image.name=a                | 'name'                  | 'repository', 'tag', 'pullPolicy'
            tolerations[0].efect=a      | 'efect'                 | 'key', 'operator', 'value', 'effect'
            imagePullSecrets[0].nam=a   | 'nam'                   | must be 'name'
            """)
    void refusesAWrongValueWithItsNameAndWhatIsAllowed(String value, String name, String allowed) throws IOException {
        Exec refused = helm("template", CHART, "--set", value);

        assertEquals(1, refused.exitCode());
        assertTrue(refused.err().contains(name) && refused.err().contains(allowed), refused.err());
    }

    @Test
    void serverTakesEveryManifestWithItsValuesAsTextAndItsLeastPrivilege() throws IOException {
        Files.writeString(directory.resolve("values.yaml"), """
                replicas: 1000
                migStrategy: single
                nodeSelector: {"no": "010", "1e3": "true"}
                tolerations: [{key: "on", value: "null"}]
                image: {repository: "a: #{{ b }}", tag: "1.10"}
                imagePullSecrets: [{name: "123"}]
                """);

        String seen = ApiServer.run(directory, "chart='" + CHART + "'\n" + """
                pods() {
                  k get daemonsets --selector app.kubernetes.io/instance=$1 -o go-template='{{range .items}}
                    {{- .metadata.name}}{{with .spec.template.spec}} account={{or .serviceAccountName .automountServiceAccountToken}}
                    {{- range .initContainers}} {{.name}}:{{or .securityContext.privileged .securityContext.runAsUser}}{{end}}
                    {{- range .containers}} {{.name}}:{{or .securityContext.privileged .securityContext.runAsUser}}{{end}}
                    {{- end}}{{"\\n"}}{{end}}'
                }
                helm install 1 "$chart" --values values.yaml >/dev/null
                helm get hooks 1 | k create --dry-run=server --validate=strict -f - >/dev/null
                pods 1
                k get daemonset 1-setup -o jsonpath='{range .spec.template.spec}{.nodeSelector} {.tolerations[0]} {.imagePullSecrets}
                {.initContainers[0].image} {.initContainers[0].command}{"\\n"}{end}'
                helm upgrade 1 "$chart" --reuse-values >/dev/null
                helm install nfd "$chart" --set labelNodes=false >/dev/null
                pods nfd
                k get runtimeclass nvidia -o jsonpath='{.handler} of {.metadata.labels.app\\.kubernetes\\.io/instance}{"\\n"}'
                """);

        assertEquals("""
                1-labels account=1-labels labels:64912
                1-setup account=false setup:true log:64913
                1-undo account=1-labels undo:true remove-labels:64912 done:64912
                {"1e3":"true","kubernetes.io/os":"linux","no":"010"} {"key":"on","value":"null"} [{"name":"123"}]
                a: #{{ b }}:1.10 ["on-node","set-up","default","1","--replicas=1000","--mig-strategy=single"]
                nfd-setup account=false setup:true log:64913
                nvidia of 1
                """, seen);
    }

    @Test
    void anotherChartCanIncludeItOnACondition() throws IOException {
        Files.writeString(directory.resolve("Chart.yaml"), """
                {apiVersion: v2, name: platform, version: 1.0.0,
                 dependencies: [{name: cdigen, version: "*", condition: cdigen.enabled}]}
                """);
        Exec.run("cp", "-R", CHART, Files.createDirectory(directory.resolve("charts")))
                .requireSuccess();

        assertTrue(helm("template", directory, "--set", "cdigen.enabled=true")
                .requireSuccess()
                .contains("DaemonSet"));
    }

    /** The real controllers and scheduler place the pods. The nodes have no kubelet, so none runs. */
    @Test
    void eachNodeOfTheReleaseIsUndoneWhateverItsTaints() throws IOException {
        String seen = ApiServer.run(directory, "chart='" + CHART + "'\n" + """
                node() {
                  k create -f - >/dev/null <<EOF
                ---
                {apiVersion: v1, kind: Node, spec: {taints: [${3-}]}, status: {allocatable: {cpu: 1, memory: 1Gi, pods: 20}},
                 metadata: {name: $1, labels: {kubernetes.io/os: linux, $2}}}
                EOF
                  k taint node $1 node.kubernetes.io/not-ready- >/dev/null
                }
                placed() {
                  k get pods -l app.kubernetes.io/component=$1 -o jsonpath='{range .items[*]}{.spec.nodeName}{"\\n"}{end}' | sort | xargs
                }
                await() {
                  until [ "$(placed $1)" = "$2" ] || [ $SECONDS -gt 200 ]; do sleep 0.5; done
                  echo "$1: $(placed $1)"
                }
                start_controllers
                ours='cdigen.dev/namespace: default, cdigen.dev/release: a'
                repair='{key: repair, effect: NoSchedule}'
                node new 'pool: a'
                node tainted "pool: a, $ours" "$repair"
                node moved "$ours" '{key: node.kubernetes.io/unschedulable, effect: NoSchedule}'
                node down "$ours" '{key: node.kubernetes.io/unreachable, effect: NoSchedule}'
                node control 'pool: a' '{key: control-plane, effect: NoSchedule}'
                node namesake 'cdigen.dev/namespace: other, cdigen.dev/release: a'
                helm install a "$chart" --set nodeSelector.pool=a >/dev/null
                await setup new
                await undo 'down moved'
                helm get hooks a | k create -f - >/dev/null
                await uninstall new
                await uninstall-rest 'down moved tainted'
                until job=$(k get pods -l job-name -o jsonpath='{..nodeName}'); [ "$job" ] || [ $SECONDS -gt 200 ]; do sleep 0.5; done
                echo "job: $job"
                """);

        assertEquals("""
                setup: new
                undo: down moved
                uninstall: new
                uninstall-rest: down moved tainted
                job: moved
                """, seen);
    }

    @Test
    void runtimeClassOutlastsTheReleaseThatMadeItAndHindersNoInstall() throws IOException {
        String seen = ApiServer.run(directory, "chart='" + CHART + "'\n" + """
                helm install a "$chart" >/dev/null
                helm install b "$chart" >/dev/null
                helm uninstall a --no-hooks >/dev/null
                k get runtimeclasses -o name
                helm install a "$chart" >/dev/null
                helm uninstall a --no-hooks >/dev/null
                helm install a "$chart" --namespace other --create-namespace >/dev/null
                """);

        assertEquals("runtimeclass.node.k8s.io/nvidia\n", seen);
    }

    @Test
    void labellingPodMayChangeOnlyOurLabelsOfItsOwnNode() throws IOException {
        String seen = ApiServer.run(directory, "helm install cdigen '" + CHART + "' >/dev/null\n" + """
                k create -f - >/dev/null <<EOF
                ---
                {apiVersion: v1, kind: Node, metadata: {name: own, labels: {pool: a}}}
                ---
                {apiVersion: v1, kind: Node, metadata: {name: other}}
                ---
                {apiVersion: v1, kind: Pod, metadata: {name: labels},
                 spec: {nodeName: own, serviceAccountName: cdigen-labels, containers: [{name: a, image: a}]}}
                EOF
                token=$(k create token cdigen-labels --bound-object-kind Pod --bound-object-name labels)
                patch() {
                  curl -sS -o /dev/null -w '%{http_code}' --cacert certs/apiserver.crt -H "Authorization: Bearer $token" \\
                    -X PATCH -H 'Content-Type: application/merge-patch+json' -d "$2" \\
                    "https://127.0.0.1:6443/api/v1/nodes/$1?dryRun=All"
                }
                ours='{"metadata": {"labels": {"nvidia.com/gpu.count": "1", "cdigen.dev/release": "cdigen"}}}'
                # The server takes a moment to load a policy.
                until [ "$(patch other "$ours")" = 422 ]; do [ $SECONDS -lt 200 ]; sleep 1; done
                echo ours $(patch own "$ours")
                echo changed $(patch own '{"metadata": {"labels": {"pool": "b"}}}')
                echo removed $(patch own '{"metadata": {"labels": {"pool": null}}}')
                echo annotation $(patch own '{"metadata": {"annotations": {"a": "b"}}}')
                echo spec $(patch own '{"spec": {"unschedulable": true}}')
                echo status $(patch own/status '{}')
                """);

        assertEquals("ours 200\nchanged 422\nremoved 422\nannotation 422\nspec 422\nstatus 403\n", seen);
    }

    private Exec helm(Object... arguments) throws IOException {
        Stream<Object> helm = Stream.of("env", "-i", "HOME=" + directory, Project.TOOLS.resolve("helm/bin/helm"));
        return Exec.run(Stream.concat(helm, Stream.of(arguments)).toArray());
    }
}
