package dev.cdigen.spec;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.Severity;
import dev.cdigen.internal.spec.SpecFile;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class SpecLawsTest {
    @Property(seed = "1", tries = 300)
    void whatIsWrittenReadsBackEqual(@ForAll("specs") Spec spec, @ForAll SpecFormat format) {
        SpecFile file = SpecFile.parse(spec.text(format), "spec");

        assertEquals(Optional.of(spec), file.spec(), file.findings()::toString);
        assertEquals(spec.hashCode(), file.spec().orElseThrow().hashCode());
        assertEquals(List.of(), file.findings());
    }

    @Property(seed = "2", tries = 1500)
    void aDamagedFileGivesASpecOrAnErrorWithItsLine(
            @ForAll("specs") Spec spec,
            @ForAll SpecFormat format,
            @ForAll Random random,
            @ForAll("texts") String damage) {
        String text = spec.text(format);
        int start = random.nextInt(text.length());
        int end = Math.min(text.length(), start + random.nextInt(4));

        SpecFile file = SpecFile.parse(text.substring(0, start) + damage + text.substring(end), "spec");

        assertEquals(
                file.spec().isEmpty(),
                file.findings().stream().anyMatch(finding -> finding.severity() == Severity.ERROR));
        file.findings().forEach(finding -> assertTrue(finding.location().matches("spec:[1-9]\\d*"), finding::toString));
    }

    @Provide
    Arbitrary<String> texts() {
        Arbitrary<String> awkward = Arbitraries.of(
                "no",
                "~",
                "010",
                "1e3",
                "<<",
                "*a",
                "&a ",
                "!!int ",
                ": ",
                " #",
                "- ",
                "? ",
                "|",
                "\\/",
                "\\ud83d",
                "\\U99999999",
                "\"",
                "'",
                "\t",
                "\n",
                "\r",
                "\0",
                "\u0085",
                "\u2028",
                "\uFEFF",
                "\uFFFD",
                "😀",
                "é",
                "[",
                "}",
                "---",
                "x");
        return awkward.list().ofMinSize(1).ofMaxSize(3).map(parts -> String.join("", parts));
    }

    @Provide
    Arbitrary<Spec> specs() {
        Arbitrary<String> names = Arbitraries.of("gpu", "0", "0:1", "010", "no", "1e3", "null");
        return Combinators.combine(
                        names,
                        edits(),
                        edits(),
                        Arbitraries.maps(texts(), texts()).ofMaxSize(3))
                .as((name, own, common, annotations) -> Spec.builder("example.com/gpu")
                        .annotations(annotations)
                        .addDevice(Device.of(name, own).withAnnotations(annotations))
                        .edits(common)
                        .build());
    }

    private Arbitrary<ContainerEdits> edits() {
        return Combinators.combine(texts(), Arbitraries.longs().between(0, 511), Arbitraries.of(true, false))
                .as(SpecLawsTest::editsOf);
    }

    private static ContainerEdits editsOf(String text, long number, boolean everyField) {
        ContainerEdits.Builder edits = ContainerEdits.builder().addEnv("A=" + text);
        if (everyField) {
            edits.addDeviceNode(DeviceNode.builder("/" + text)
                            .hostPath("/host" + text)
                            .type("c")
                            .major(number)
                            .minor(7)
                            .fileMode(number)
                            .permissions("rw")
                            .uid(0)
                            .gid(0xffff_ffffL)
                            .build())
                    .addNetDevice(NetDevice.of(text, "net0"))
                    .addHook(Hook.of("poststop", "/" + text, List.of(text, ""), List.of("B=" + text))
                            .withTimeout(number + 1))
                    .addMount(Mount.of("/" + text, "/to", List.of(text)).withType(text))
                    .intelRdt(IntelRdt.builder()
                            .closId("gold")
                            .l3CacheSchema(text)
                            .memBwSchema(text)
                            .schemata(List.of(text))
                            .enableMonitoring(true)
                            .build())
                    .addGid(number);
        }
        return edits.build();
    }
}
