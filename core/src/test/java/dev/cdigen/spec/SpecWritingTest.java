package dev.cdigen.spec;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SpecWritingTest {
    private static final ContainerEdits ENV =
            ContainerEdits.builder().addEnv("A=b").build();
    private static final Mount MOUNT = Mount.of("/a", "/b", List.of("bind"));

    @Test
    void yamlQuotesEveryStringAndEveryDoubtfulKey() {
        Spec spec = Spec.builder("example.com/gpu")
                .annotations(Map.of("<<", "x", "no", "010", "example.com/key", "a\nb"))
                .addDevice(Device.of(
                        "0",
                        ContainerEdits.builder()
                                .addDeviceNode(
                                        DeviceNode.builder("/dev/gpu").gid(44).build())
                                .build()))
                .edits(ContainerEdits.builder().addMount(MOUNT).build())
                .build();

        assertEquals("""
                ---
                cdiVersion: "0.6.0"
                kind: "example.com/gpu"
                annotations:
                  "<<": "x"
                  example.com/key: "a\\nb"
                  "no": "010"
                devices:
                  - name: "0"
                    containerEdits:
                      deviceNodes:
                        - path: "/dev/gpu"
                          gid: 44
                containerEdits:
                  mounts:
                    - hostPath: "/a"
                      containerPath: "/b"
                      options:
                        - "bind"
                """, spec.text(SpecFormat.YAML));
    }

    @Test
    void jsonEscapesWhatAYamlParserWouldRefuse() {
        ContainerEdits edits = ContainerEdits.builder()
                .addEnv("A=/é" + (char) 0x7F + (char) 0x2028)
                .build();

        assertEquals("""
                {
                  "cdiVersion": "0.3.0",
                  "kind": "example.com/gpu",
                  "devices": [
                    {
                      "name": "gpu",
                      "containerEdits": {
                        "env": [
                          "A=/é\\u007F\\u2028"
                        ]
                      }
                    }
                  ]
                }
                """, with(Device.of("gpu", edits)).build().text(SpecFormat.JSON));
    }

    static Stream<Arguments> features() {
        return Stream.of(
                Arguments.of("0.3.0", with(Device.of("gpu", ENV))),
                Arguments.of("0.4.0", with(edits().addMount(MOUNT.withType("bind")))),
                Arguments.of("0.5.0", with(Device.of("0", ENV))),
                Arguments.of(
                        "0.5.0",
                        with(edits().addDeviceNode(
                                        DeviceNode.builder("/a").hostPath("/b").build()))),
                Arguments.of("0.6.0", with(Device.of("gpu", ENV).withAnnotations(Map.of("a", "b")))),
                Arguments.of("0.6.0", Spec.builder("example.com/my.gpu").addDevice(Device.of("gpu", ENV))),
                Arguments.of(
                        "0.7.0",
                        with(Device.of("gpu", ENV)).edits(edits().addGid(44).build())),
                Arguments.of("0.7.0", with(edits().intelRdt(IntelRdt.builder().build()))),
                Arguments.of(
                        "1.1.0",
                        with(edits().intelRdt(IntelRdt.builder()
                                .enableMonitoring(true)
                                .build()))),
                Arguments.of("1.1.0", with(edits().addNetDevice(NetDevice.of("eth0", "net0")))));
    }

    @ParameterizedTest(name = "{index}: {0}")
    @MethodSource("features")
    void theVersionIsTheLowestThatFits(String version, Spec.Builder spec) {
        assertEquals(version, spec.build().version().toString());
        assertEquals(
                version, spec.version(CdiVersion.V1_1_0).build().lowestVersion().toString());
    }

    @Test
    void valuesRefuseWhatEnginesWouldAndQuoteIt() {
        assertRefused(
                "invalid device name \"a\\u000Ab\"; use letters and digits, with _ - . : only between them",
                () -> Device.of("a\nb", ENV));
        assertRefused(
                "invalid environment entry \"A\"; write NAME=value",
                () -> Hook.of("poststop", "/a", List.of(), List.of("A")));
        assertRefused("invalid hostPath \"\"; give it a value", () -> Mount.of("", "/a", List.of()));
        assertRefused(
                "the spec \"example.com/gpu\" has no devices; add one",
                () -> Spec.builder("example.com/gpu").build());
        assertRefused(
                "the device \"gpu\" is defined twice; rename or remove one",
                () -> with(Device.of("gpu", ENV)).addDevice(Device.of("gpu", ENV)));
    }

    private static void assertRefused(String message, Executable action) {
        assertEquals(
                message, assertThrows(IllegalArgumentException.class, action).getMessage());
    }

    private static ContainerEdits.Builder edits() {
        return ContainerEdits.builder();
    }

    private static Spec.Builder with(ContainerEdits.Builder edits) {
        return with(Device.of("gpu", edits.build()));
    }

    private static Spec.Builder with(Device device) {
        return Spec.builder("example.com/gpu").addDevice(device);
    }
}
