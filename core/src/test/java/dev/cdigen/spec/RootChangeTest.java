package dev.cdigen.spec;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.testing.Outcome;
import java.util.List;
import org.junit.jupiter.api.Test;

class RootChangeTest {
    /** H marks the host's paths, C the container's, and X what is neither. */
    private static final String SPEC = """
            cdiVersion: 0.7.0
            kind: example.com/gpu
            annotations: {a: X/a}
            devices:
            - name: one
              annotations: {b: c}
              containerEdits:
                deviceNodes:
                - {path: C/dev/a, hostPath: H/dev/a, type: c, major: 1, minor: 2, fileMode: 438, permissions: rw, uid: 3, gid: 4}
                additionalGids: [5]
            containerEdits:
              env: [A=X/a]
              intelRdt: {closID: gold}
              mounts:
              - {hostPath: H/lib/a, containerPath: C/lib/a, type: bind, options: [ro]}
              - {hostPath: H, containerPath: C}
              - {hostPath: Xs/lib/b, containerPath: Xs/lib/b}
              - {hostPath: tmpfs, containerPath: /scratch, type: tmpfs}
              hooks:
              - {hookName: createRuntime, path: H/hook, args: [hook, H/a, "H/a::H/b"], env: [B=b], timeout: 6}
              - {hookName: createContainer, path: H/hook, args: [hook, C/a, "C/a::C/b", "../a::C/b"]}
              - {hookName: startContainer, path: C/hook, args: [hook, C/a]}
            """;

    private static Spec spec(String host, String container) {
        return Spec.parse(
                SPEC.replaceAll("\\bH\\b", host)
                        .replaceAll("\\bC\\b", container)
                        .replace("X", "/root"),
                "spec.yaml");
    }

    @Test
    void onlyOneSidesPathsMoveAndOnlyByWholeNames() {
        Spec spec = spec("/root", "/root");

        assertEquals(spec("/new/place", "/root"), spec.withHostRoot("/root", "/new/place"));
        assertEquals(spec("/root", "/new"), spec.withContainerRoot("/root/", "/new/"));
    }

    @Test
    void nodeKeepsItsOtherSideAndTheVersionRisesToSaySo() {
        Spec spec = Spec.parse(
                "{cdiVersion: 0.3.0, kind: example.com/gpu, devices: [{name: c, containerEdits: {deviceNodes: [{path: /dev/d}]}}]}",
                "spec.yaml");

        Spec moved = spec.withContainerRoot("/", "/inner");

        assertEquals(
                List.of(DeviceNode.builder("/inner/dev/d").hostPath("/dev/d").build()),
                moved.devices().get(0).edits().deviceNodes());
        assertEquals(CdiVersion.V0_5_0, moved.version());
        assertEquals(spec, spec.withHostRoot("/elsewhere", "/"));
    }

    @Test
    void relativeRootIsRefused() {
        assertEquals(
                List.of("option-invalid \"root\""),
                Outcome.refusal(() -> spec("/a", "/a").withHostRoot("root", "/")));
    }
}
