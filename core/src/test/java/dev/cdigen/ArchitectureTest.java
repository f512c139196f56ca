package dev.cdigen;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.cdigen");

    private static boolean isApiPackage(String name) {
        return name.startsWith("dev.cdigen") && !name.contains(".internal");
    }

    private static boolean isApi(JavaClass type) {
        return isApiPackage(type.getPackageName())
                && type.getModifiers().contains(JavaModifier.PUBLIC)
                && type.getEnclosingClass().map(ArchitectureTest::isApi).orElse(true);
    }

    @Test
    void topicsFormNoCycle() {
        slices().matching("dev.cdigen.internal.(*)..").should().beFreeOfCycles().check(LIBRARY);
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.cdigen")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.cdigen")
                .check(LIBRARY);
    }

    @Test
    void libraryNeverPrintsExitsOrReadsTheEnvironment() {
        noClasses()
                .should()
                .accessField(System.class, "out")
                .orShould()
                .accessField(System.class, "err")
                .orShould()
                .callMethod(System.class, "exit", int.class)
                .orShould()
                .callMethod(System.class, "getenv")
                .orShould()
                .callMethod(System.class, "getenv", String.class)
                .check(LIBRARY);
    }

    @Test
    void generatingDoesNoIo() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.cdigen.generate", "dev.cdigen.internal.generate")
                .and()
                .haveNameNotMatching(".*\\.(HostSpec|PreparedStore|ContentDigest|DirectoryReferences)(\\$.*)?")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.io..", "java.nio.file..")
                .check(LIBRARY);
    }

    @Test
    void apiShowsOnlyApiAndJdkTypes() {
        List<String> leaks = LIBRARY.stream()
                .filter(ArchitectureTest::isApi)
                .flatMap(type -> type.getMembers().stream())
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                .filter(member -> member.getAllInvolvedRawTypes().stream()
                        .anyMatch(type ->
                                !type.isPrimitive() && !type.getPackageName().startsWith("java.") && !isApi(type)))
                .map(JavaMember::getFullName)
                .toList();

        assertEquals(List.of(), leaks);
    }
}
