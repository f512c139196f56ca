package dev.cdigen.spec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Finding;
import dev.cdigen.internal.spec.SpecFile;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpecReadingTest {
    private static final String HEAD =
            "cdiVersion: 0.7.0\nkind: example.com/gpu\ndevices:\n- name: gpu\n  containerEdits:\n";

    @ParameterizedTest
    @MethodSource("dev.cdigen.spec.SpecCase#all")
    void reportsEveryProblemWithItsLine(SpecCase sample) {
        SpecFile file = SpecFile.parse(sample.text(), sample.name());

        assertEquals(
                sample.findings(),
                file.findings().stream().map(Finding::toString).toList());
        assertEquals(
                sample.findings().stream().noneMatch(line -> line.contains(": error: ")),
                file.spec().isPresent());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "plain.yaml",
                "plain.json",
                "yaml-content.json",
                "json-content.yaml",
                "byte-order-mark-and-crlf.json",
                "byte-order-mark-and-crlf.yaml",
                "tab-indent.json",
                "tab-separators.yaml",
                "trailing-comma.json",
                "second-document.yaml",
                "other-letter-case.yaml",
                "two-letter-cases.yaml",
                "version-with-v.yaml",
                "null-fields.yaml"
            })
    void howAFileWasTypedDoesNotChangeItsSpec(String name) throws IOException {
        SpecCase sample = SpecCase.all().stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow();
        Device device = Device.of("gpu", ContainerEdits.builder().addEnv("A=b").build());

        assertEquals(
                Spec.builder("example.com/gpu")
                        .addDevice(device)
                        .version(CdiVersion.V0_5_0)
                        .build(),
                Spec.parse(sample.text(), name));
    }

    @ParameterizedTest
    @CsvSource({
        "no,false",
        "On,true",
        "010,8",
        "0o17,15",
        "0x1F,31",
        "0b11,3",
        "1_000,1000",
        "+1,1",
        "09,9",
        "1.10,1.1",
        "1e3,1000",
        "1e-7,1e-07",
        "123456789.5,1.2345679e+08",
        ".inf,+Inf",
        "~,''",
        "0.5.0,0.5.0",
        "1:30,1:30",
        "2001-01-01,2001-01-01",
        "1e400,1e400"
    })
    void bareValuesReadAsTheyDoInGo(String written, String read) {
        Spec spec = Spec.parse(HEAD + "    env: [A=b]\nannotations:\n  key: " + written, "spec.yaml");

        assertEquals(Map.of("key", read), spec.annotations());
    }

    @Test
    void quotesAreStillSeenAfterCharactersBeyondTheBasicPlane() {
        Spec spec = Spec.parse(HEAD + "    env: [A=😀😀😀]\nannotations: {a: &x '010', b: *x, c: 010}", "spec.yaml");

        assertEquals(Map.of("a", "010", "b", "010", "c", "8"), spec.annotations());
    }

    @Test
    void tabsInABlockScalarAreKept() {
        Spec spec = Spec.parse(HEAD + "    env: [A=b]\nannotations:\n  key: |\n    target:\tsource\n", "spec.yaml");

        assertEquals(Map.of("key", "target:\tsource\n"), spec.annotations());
    }

    @Test
    void refusalCarriesAllFindings() {
        CdiException refusal =
                assertThrows(CdiException.class, () -> Spec.parse(HEAD + "    env: [A]\ncolour: red\n", "spec.yaml"));

        assertEquals(
                List.of("spec.yaml:6", "spec.yaml:7"),
                refusal.findings().stream().map(Finding::location).toList());
    }

    @Test
    void otherEncodingsAreNamedAsTheCause(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("spec.yaml"), HEAD + "    env: [A=b] # é\n", ISO_8859_1);

        assertEquals(
                "[" + file + ":6: error: the text is not UTF-8; save the file as UTF-8 [spec-invalid]]",
                Spec.validate(file).toString());
    }

    static Stream<String> oversized() {
        String aliases = IntStream.range(1, 30)
                .mapToObj(i -> "a%d: &a%d [*a%d, *a%3$d, *a%3$d]\n".formatted(i, i, i - 1))
                .collect(Collectors.joining());
        return Stream.of(
                "a0: &a0 x\n" + aliases,
                "{\"a\":".repeat(10_000),
                "- ".repeat(10_000),
                "[".repeat(10_000),
                "a: " + "x".repeat(300_000),
                "# padding\n".repeat(400_000),
                "{\"a\":[" + "0,".repeat(1_000_000) + "0]}");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("oversized")
    void sizeDepthAndAliasesAreLimited(String text) {
        assertEquals(
                List.of("limit-exceeded"),
                SpecFile.parse(text, "spec").findings().stream()
                        .map(Finding::code)
                        .toList());
    }

    @Test
    void aFloodOfWarningsDoesNotHideTheError() {
        String mounts = "    - {hostPath: /a, containerPath: /a}\n".repeat(1500);

        List<Finding> findings = SpecFile.parse(HEAD + "    mounts:\n" + mounts + "    additionalGids: [x]\n", "spec")
                .findings();

        assertEquals(1002, findings.size());
        assertEquals("spec:1507", findings.get(1000).location());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "specs/8gpu-mig-0.4.0.yaml",
                "hosts/h100/nvidia-ctk-1.20.0.json",
                "hosts/jetson-orin/nvidia-ctk-1.20.0.json",
                "hosts/jetson-orin/nvidia-ctk-1.17.3.json"
            })
    void otherGeneratorsSpecsGetNoFinding(String sample) throws IOException {
        assertEquals(List.of(), Spec.validate(Project.sample(sample)));
    }
}
