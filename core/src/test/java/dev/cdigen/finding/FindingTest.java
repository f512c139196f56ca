package dev.cdigen.finding;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.cdigen.generate.DeviceNaming;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.spec.CdiVersion;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FindingTest {
    private static final Spelling TAGS = new Spelling() {
        @Override
        public String job(Job job, List<String> options) {
            return job.name() + options;
        }

        @Override
        public String option(Option option, Optional<String> value) {
            return "<" + option.name() + value.map(text -> "=" + text).orElse("") + ">";
        }
    };

    private static Finding withFix(String fix) {
        return Code.SPEC_STALE.at(Option.LOADER, "stale", fix);
    }

    @Test
    void javaCallerReadsMethodsAndAFrontEndItsOwnWords() {
        Finding finding = withFix("run "
                + Job.GENERATE.with(
                        Option.NAMING.with(DeviceNaming.TYPE_INDEX), Option.MAX_VERSION.with(CdiVersion.V0_7_0))
                + ", or " + Job.SCAN.mention() + " with care");

        assertEquals(
                "run Cdi.generate with GenerateOptions.withNaming(TYPE_INDEX) and"
                        + " GenerateOptions.withMaxVersion(\"0.7.0\"), or Cdi.scan with care",
                finding.fix());
        assertEquals(List.of(Option.LOADER, Option.NAMING, Option.MAX_VERSION), finding.options());
        assertEquals(
                "<LOADER>: error: stale; run GENERATE[<NAMING=type-index>, <MAX_VERSION=0.7.0>], or SCAN[] with care"
                        + " [spec-stale]",
                finding.spelled(TAGS).toString());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Setup.plan",
                "Host.snapshot",
                "see /srv/Cdi.generate, \"Cdi.scan\" and Other.method(X)",
                "Cdi.generate with GenerateOptions.withLoader(ENV)",
                "\u00000|SETUP\u00000|"
            })
    void pathsAndQuotedTextAreLeftAlone(String text) {
        Finding finding = Code.IO_FAILED.at(text, text, text + Job.SCAN.mention() + text);

        assertEquals(
                new Finding("io-failed", Severity.ERROR, text, text, text + "SCAN[]" + text), finding.spelled(TAGS));
        assertEquals(List.of(), finding.options());
    }

    @Test
    void aFindingMadeFromAnotherKeepsItsMentions() {
        Finding finding = withFix("give " + Option.MODE.mention());

        assertEquals(
                "<LOADER>: warning: stale; give <MODE> [spec-stale]",
                Findings.softened(finding).spelled(TAGS).toString());
        assertEquals(
                new Finding(finding.code(), finding.severity(), finding.location(), finding.message(), finding.fix()),
                finding);
    }

    @Test
    void anExceptionsMessageIsItsErrors() {
        Finding error = Code.SPEC_STALE.at("b", "stale", "renew it");
        List<Finding> all = List.of(Code.CHECK_SKIPPED.at("a", "skipped", "this is normal"), error);

        assertEquals(error.toString(), new CdiException(all).getMessage());
        assertEquals(all, new CdiException(all).findings());
    }

    @Property(seed = "1", tries = 300)
    void anyValueComesBackWhole(@ForAll @Chars({'"', '\\', '(', ')', ' ', '\n', '$', 'a'}) String start) {
        String value = start + Job.SCAN;

        assertEquals(
                "GENERATE[<OUTPUT=" + value + ">].",
                withFix(Job.GENERATE.with(Option.OUTPUT.with(value)) + ".")
                        .spelled(TAGS)
                        .fix());
    }

    @Test
    void everyJobAndOptionIsNamedAfterAPublicMethodOfItsOwn() {
        JavaClasses library = new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("dev.cdigen");
        Set<String> unused = library.stream()
                .filter(type -> !type.getPackageName().contains("internal"))
                .flatMap(type -> type.getMethods().stream())
                .filter(method -> method.getModifiers().contains(JavaModifier.PUBLIC))
                .map(method -> method.getOwner().getSimpleName() + "." + method.getName())
                .collect(Collectors.toSet());

        Stream.concat(Stream.of(Job.values()), Stream.of(Option.values()))
                .forEach(name -> assertTrue(unused.remove(name.toString()), name.toString()));
    }
}
