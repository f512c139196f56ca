package dev.cdigen.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What the chart's pods do when a step fails, on a node of empty directories with an imitation {@code cdi}. The real
 * one runs in {@code HelmIT}.
 */
class NodeScriptIT {
    private static final String NODE = """
            for directory in /etc /opt /run; do mount -t tmpfs tmpfs $directory; done
            mkdir -p /run/systemd/system image/pod
            touch /etc/nv_tegra_release
            program() {
              mkdir -p "${1%/*}"
              printf '#!/bin/sh\\n%s\\n' "${2-}" >"$1"
              chmod +x "$1"
            }
            program bin/systemctl '[ $1 != show ] || cat restarts'
            touch restarts
            program bin/systemd-run
            program image/opt/cdigen/lib/runtime/bin/java
            program image/opt/cdigen/lib/cache-classes
            program image/opt/cdigen/bin/cdi 'echo " [$*]" >>calls
              case $ERROR in *"come up"*) echo containerd >>restarts ;; esac
              [ -z "$ERROR" ] || { echo "$ERROR" >&2; exit 1; }'
            echo 1 >image/opt/cdigen/image-id
            PATH=$PWD/bin:/usr/bin:/bin
            release='system gpus'

            # container ACTION [ERROR]: prints the exit code, and how cdi was called, which fails with that error.
            container() {
              : >calls
              code=0
              ERROR=${2-} sh node.sh "$PWD/image" "$1" $release 0 >log 2>&1 || code=$?
              echo "$1 $code$(cat calls)"
            }
            replace_pod() { rm -r image/pod; mkdir image/pod; }
            """;

    @TempDir
    Path directory;

    @Test
    void engineThatDidNotComeUpIsRestartedAgainOnlyByANewPod() throws IOException {
        assertEquals("""
                set-up 1 [setup --kubernetes --restart]
                set-up 1
                containerd: error: it did not come up [service-failed]
                cdi: the engine is not restarted again; fix the error above, and delete this pod
                set-up 0 [setup --kubernetes --restart]
                """, onNode("""
                container set-up 'containerd: error: it did not come up [service-failed]'
                container set-up
                cat log
                replace_pod
                container set-up
                """));
    }

    @Test
    void anyOtherFailureIsTriedAgain() throws IOException {
        assertEquals("""
                set-up 1 [setup --kubernetes --restart]
                no driver [driver-missing]
                set-up 1 [setup --kubernetes --restart]
                set-up 0 [setup --kubernetes --restart]
                """, onNode("""
                container set-up 'no driver [driver-missing]'
                cat log
                container set-up 'containerd: error: nothing was restarted [service-failed]'
                container set-up
                """));
    }

    @Test
    void undoneNodeIsSetUpAgainOnlyByANewPod() throws IOException {
        assertEquals("""
                set-up 1 [setup --kubernetes --restart]
                uninstall 0 [setup --undo --restart]
                set-up 1
                set-up 0 [setup --kubernetes --restart]
                """, onNode("""
                container set-up 'no driver [driver-missing]'
                container uninstall
                container set-up
                find /etc /opt -type f ! -name nv_tegra_release
                replace_pod
                container set-up
                """));
    }

    @Test
    void podThatFirstStartsDuringAnUninstallSetsNothingUp() throws IOException {
        assertEquals("uninstall 0\nset-up 1\n", onNode("container uninstall; container set-up"));
    }

    @Test
    void nodeThatStaysDeselectedIsUndoneAndCanBeSetUpAgain() throws IOException {
        assertEquals("""
                set-up 0 [setup --kubernetes --restart]
                deselect 0 [setup --undo --restart]
                set-up 0 [setup --kubernetes --restart]
                """, onNode("container set-up; container deselect; container set-up"));
    }

    @Test
    void refusedUndoFailsUnlessRunningPodsAreTheReason() throws IOException {
        assertEquals("""
                set-up 0 [setup --kubernetes --restart]
                uninstall 1 [setup --undo --restart]
                uninstall 0 [setup --undo --restart]
                """, onNode("""
                container set-up
                container uninstall 'config.toml: error: it has hard links [engine-edit-refused]'
                container uninstall 'nvidia-container-runtime: error: pods use it [runtime-in-use]'
                """));
    }

    @Test
    void secondReleaseIsRefusedThoughItHasTheSameName() throws IOException {
        assertEquals("""
                set-up 0 [setup --kubernetes --restart]
                set-up 1
                cdi: the release gpus in the namespace system has this node
                uninstall 0
                cdigen.dev/namespace=system
                cdigen.dev/release=gpus
                """, onNode("""
                container set-up
                replace_pod
                release='team gpus'
                container set-up
                cut -d';' -f1 log
                container uninstall
                cat /etc/kubernetes/node-feature-discovery/features.d/cdigen-chart
                """));
    }

    /** The imitation {@code sleep} starts the pod that comes during the delay. */
    @ParameterizedTest
    @ValueSource(strings = {"gpus", "other-pool"})
    void nodeThatIsSelectedDuringTheDelayIsNotUndone(String release) throws IOException {
        assertEquals("""
                set-up 0 [setup --kubernetes --restart]
                deselect 0 [setup --kubernetes --restart --check]
                cdigen.dev/release=%s
                """.formatted(release), onNode("""
                container set-up
                replace_pod
                program bin/sleep 'sh node.sh "$PWD/image" set-up system %s'
                container deselect
                grep release /etc/kubernetes/node-feature-discovery/features.d/cdigen-chart
                """.formatted(release)));
    }

    private String onNode(String script) throws IOException {
        Files.copy(Project.ROOT.resolve("cli/src/image/node.sh"), directory.resolve("node.sh"));
        ProcessBuilder shell = new ProcessBuilder("unshare", "--mount", "sh", "-euc", NODE + script);
        return Exec.run(shell.directory(directory.toFile())).requireSuccess();
    }
}
