package dev.cdigen;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import dev.cdigen.containerd.Containerd;
import dev.cdigen.doctor.Doctor;
import dev.cdigen.engine.ContainerEngine;
import dev.cdigen.kubelet.GpuOffer;
import dev.cdigen.kubernetes.NodeBundle;
import dev.cdigen.linker.Linker;
import dev.cdigen.registry.Registry;
import dev.cdigen.setup.Setup;
import java.io.FileOutputStream;
import java.io.FileWriter;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.cdigen");

    /** The packages under {@code dev.cdigen.internal}, highest row first. A package may use only lower rows. */
    private static final List<List<String>> ROWS = List.of(
            List.of("setup", "doctor", "plugin", "bundle"),
            List.of("installer", "state", "proof"),
            List.of("generate", "engine"),
            List.of("containerd", "runtime"),
            List.of("discover", "ldso", "oci"),
            List.of("edit"),
            List.of("gpu", "elf", "spec", "toolkit"),
            List.of("host"),
            List.of("option", "finding"),
            List.of("text"),
            List.of("collect"));

    /** The public classes that run a job. The other public classes are values, which any package may use. */
    private static final List<Class<?>> FRONTS = List.of(
            Cdi.class,
            Setup.class,
            Doctor.class,
            Containerd.class,
            ContainerEngine.class,
            Registry.class,
            Linker.class,
            GpuOffer.class,
            NodeBundle.class);

    private static boolean isApiPackage(String name) {
        return name.startsWith("dev.cdigen") && !name.contains(".internal");
    }

    private static boolean isApi(JavaClass type) {
        return isApiPackage(type.getPackageName())
                && type.getModifiers().contains(JavaModifier.PUBLIC)
                && type.getEnclosingClass().map(ArchitectureTest::isApi).orElse(true);
    }

    @Test
    void internalPackagesUseOnlyLowerRows() {
        LayeredArchitecture layers = layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitectureIgnoring(not(resideInAPackage("dev.cdigen.internal..")));
        List<String> above = new ArrayList<>();
        for (List<String> row : ROWS) {
            for (String name : row) {
                layers = layers.layer(name).definedBy("dev.cdigen.internal." + name + "..");
                layers = above.isEmpty()
                        ? layers.whereLayer(name).mayNotBeAccessedByAnyLayer()
                        : layers.whereLayer(name).mayOnlyBeAccessedByLayers(above.toArray(String[]::new));
            }
            above.addAll(row);
        }
        layers.check(LIBRARY);
    }

    @Test
    void nothingInternalCallsAFront() {
        noClasses()
                .that()
                .resideInAPackage("dev.cdigen.internal..")
                .should()
                .dependOnClassesThat(
                        describe("are fronts", type -> FRONTS.stream().anyMatch(type::isEquivalentTo)))
                .check(LIBRARY);
    }

    @Test
    void onlyTheEditPackageWritesAFile() {
        String files =
                "java\\.nio\\.file\\.Files\\.(copy|create|delete|move|newBufferedWriter|newOutputStream|set|write).*";
        String file = "java\\.io\\.File\\.(create|delete|mkdir|rename|set).*";
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.cdigen.internal.edit..")
                .should()
                .accessTargetWhere(describe(
                        "it writes", access -> access.getTarget().getFullName().matches(files + "|" + file)))
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(
                        StandardOpenOption.class, FileOutputStream.class, FileWriter.class, RandomAccessFile.class)
                .check(LIBRARY);
    }

    @Test
    void onlyTheHostPackageStartsAProcess() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.cdigen.internal.host..")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(ProcessBuilder.class)
                .orShould()
                .callMethodWhere(describe(
                        "it is Runtime.exec",
                        call -> call.getTarget().getFullName().startsWith("java.lang.Runtime.exec")))
                .check(LIBRARY);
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
    void onlyTheEditLayerWritesFiles() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.cdigen.internal.edit")
                .should()
                .callMethodWhere(target(owner(type(Files.class)))
                        .and(target(nameMatching(
                                "(write|move|copy|delete|create|set|newOutputStream|newBufferedWriter).*"))))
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
                .haveNameNotMatching(
                        ".*\\.(HostSpec|PreparedStore|ContentDigest|DirectoryReferences|OldDirectories)(\\$.*)?")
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
