package dev.cdigen.finding;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.cdigen.generate.DeviceNaming;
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
                + ", or " + Job.SCAN + " with care");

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

    @Test
    void pathsAndQuotedTextAreLeftAlone() {
        String text = "see /srv/Cdi.generate, \"Cdi.scan\" and Other.method(X)";

        assertEquals(text, withFix(text).spelled(TAGS).fix());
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
