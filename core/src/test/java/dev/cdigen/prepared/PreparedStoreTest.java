package dev.cdigen.prepared;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.Generated;
import dev.cdigen.change.FileChange;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.spec.Mount;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Installed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The life of the merge loader's files on a host: written with the spec, never changed, and cleared when unused. */
class PreparedStoreTest {
    private static final GenerateOptions MERGE = GenerateOptions.defaults().withLoader(Loader.MERGE);
    private static final String STORE = "/var/lib/cdigen";
    private static final String SPEC = "/etc/cdi/nvidia.json";
    private static final String TREE = "/usr/lib/cdi-nvidia/files";
    private static final String LIBRARY = Hosts.ARM_LIB + "/nvidia/libnvos.so";

    private final FakeHost host = Hosts.jetsonOrin(FakeHost.create());

    private Path local(String path) {
        return host.root().resolve(path.substring(1));
    }

    private FileChange plan(GenerateOptions options, String file) throws IOException {
        return Cdi.generate(host, options).planWrite(local(file));
    }

    /** Returns the prepared directory that the spec names. */
    private String write(GenerateOptions options, String file) throws IOException {
        Generated generated = Cdi.generate(host, options);
        generated.planWrite(local(file)).apply();
        return HostPath.of(generated.spec().edits().hooks().get(0).path())
                .parent()
                .toString();
    }

    /** Replaces a library by one of the same name and size, as a package manager does. */
    private void upgrade() {
        host.elf(LIBRARY, Hosts.arm("libnvos.so", "libm.so.6"));
    }

    private Set<String> directories() throws IOException {
        return new Tree(host)
                .glob(HostPath.of(STORE + "/*driver-*")).stream()
                        .filter(path -> !Files.isSymbolicLink(local(path.toString())))
                        .map(HostPath::toString)
                        .collect(Collectors.toSet());
    }

    private static List<String> needed(FileChange change) {
        return change.parts().stream()
                .filter(FileChange::isNeeded)
                .map(FileChange::name)
                .toList();
    }

    @Test
    void planningWritesNothingAndASecondRunHasNothingToDo() throws IOException {
        FileChange change = plan(MERGE, SPEC);
        assertFalse(Files.exists(local(STORE)));

        String directory = write(MERGE, SPEC);

        assertEquals(List.of(directory, SPEC), needed(change));
        assertTrue(Files.isSameFile(local(LIBRARY), local(directory + LIBRARY)));
        assertFalse(plan(MERGE, SPEC).isNeeded());
    }

    @Test
    void anUpgradeMakesANewDirectoryAndThenLeadsTheOldNameToIt() throws IOException {
        String old = write(MERGE, SPEC);
        upgrade();
        FileChange change = plan(MERGE, SPEC);

        String current = write(MERGE, SPEC);

        assertEquals(List.of(current, SPEC, old), needed(change));
        assertEquals(Set.of(current), directories());
        assertTrue(Files.isSameFile(local(current), local(old)));
        assertFalse(plan(MERGE, SPEC).isNeeded());
    }

    @Test
    void everyEarlierNameLeadsToTheCurrentDriverThroughUpgradesAndADowngrade() throws IOException {
        byte[] original = Files.readAllBytes(local(LIBRARY));
        List<String> names = new ArrayList<>(List.of(write(MERGE, SPEC)));
        upgrade();
        names.add(write(MERGE, SPEC));
        host.elf(LIBRARY, Hosts.arm("libnvos.so", "libdl.so.2"));
        names.add(write(MERGE, SPEC));
        host.remove(LIBRARY).file(LIBRARY, original, "rw-r--r--");

        String current = write(MERGE, SPEC);

        assertEquals(Set.of(names.get(0)), directories());
        for (String name : names) {
            assertTrue(Files.isSameFile(local(current), local(name)), name);
        }
    }

    @Test
    void noMountThatAStoppedContainerKeepsHasTheDriversVersionInItsSource() throws IOException {
        FakeHost server = Hosts.debian(FakeHost.create());
        List<Mount> stored =
                Installed.spec(Cdi.generate(server, MERGE), server).edits().mounts();

        assertEquals(
                List.of(),
                stored.stream()
                        .map(Mount::hostPath)
                        .filter(source -> source.contains(Hosts.VERSION))
                        .toList());
    }

    @Test
    void theSourcesThatASpecOf020MountsLeadToTheCurrentDriver() throws IOException {
        String old = STORE + "/driver-6c4b7db7264b30d3";
        host.file(old + "/cdigen-hook", "0.2.0's");

        write(MERGE, SPEC);

        for (String source : List.of(
                "/cdigen-hook",
                "/ld.so.conf",
                "/run/opengl-driver/lib",
                "/usr/lib/cdi-nvidia",
                LIBRARY,
                Hosts.ARM_LIB + "/nvidia/libcuda.so.1.1")) {
            assertTrue(Files.exists(local(old + source)), source);
        }
        assertTrue(Files.isSameFile(local(LIBRARY), local(old + LIBRARY)));
    }

    @Test
    void aNameThatAKilledRunTookAwayComesBack() throws IOException {
        String old = write(MERGE, SPEC);
        upgrade();
        Files.move(local(old), local(retired(old)));

        String current = write(MERGE, SPEC);

        assertEquals(Set.of(current), directories());
        assertTrue(Files.isSameFile(local(current), local(old)));
    }

    @Test
    void aBaseSpecThatContainerdHoldsGetsTheNewDriver() throws IOException {
        String old = write(MERGE, SPEC);
        host.file("/etc/containerd/cdigen-nvidia.json", old);
        upgrade();

        assertTrue(Files.isSameFile(local(write(MERGE, SPEC)), local(old)));

        plan(GenerateOptions.defaults(), SPEC).apply();
        assertTrue(Files.exists(local(old + "/cdigen-hook")));
    }

    @Test
    void whereFilesHaveLabelsTheDriverIsCopied() throws IOException {
        host.file("/etc/selinux/config", "SELINUX=enforcing\n");

        Path kept = local(write(MERGE, SPEC) + LIBRARY);

        assertFalse(Files.isSameFile(local(LIBRARY), kept));
        assertEquals(-1, Files.mismatch(local(LIBRARY), kept));
    }

    private static String retired(String directory) {
        return directory.replace("/driver-", "/retired-driver-") + ".1";
    }

    @Test
    void aMountedDirectoryStaysAsItWasUntilItsContainerIsGone() throws IOException {
        String old = write(MERGE, SPEC);
        byte[] before = Files.readAllBytes(local(LIBRARY));
        String mount = "90 80 8:1 %s/usr/lib/cdi-nvidia /usr/lib/cdi-nvidia ro - ext4 /dev/sda1 rw\n";
        host.file("/proc/77/mountinfo", mount.formatted(old));
        upgrade();

        String current = write(MERGE, SPEC);

        host.file("/proc/77/mountinfo", mount.formatted(retired(old)));
        assertFalse(plan(MERGE, SPEC).isNeeded());
        assertEquals(Set.of(retired(old), current), directories());
        assertArrayEquals(before, Files.readAllBytes(local(retired(old) + LIBRARY)));
        assertTrue(Files.isSameFile(local(LIBRARY), local(old + LIBRARY)));

        host.remove("/proc/77");
        write(MERGE, SPEC);
        assertEquals(Set.of(current), directories());
    }

    @Test
    void aContainerThatStartsAfterThePlanningKeepsItsDirectory() throws IOException {
        String old = write(MERGE, SPEC);
        upgrade();
        FileChange change = plan(MERGE, SPEC);
        host.file("/proc/77/mountinfo", old);

        change.apply();

        assertTrue(directories().contains(retired(old)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/etc/cdi/other.json", "/var/run/cdi/other.json", "/srv/any place/other.yaml"})
    void aDirectoryThatAnotherSpecNamesStaysUntilThatIsGone(String other) throws IOException {
        String old = write(MERGE.withDeviceClass("other"), other);
        upgrade();

        String current = write(MERGE, SPEC);

        assertEquals(Set.of(old, current), directories());
        host.remove(other);
        write(MERGE, SPEC);
        assertEquals(Set.of(current), directories());
    }

    @Test
    void goingBackToAnotherLoaderClearsOnlyWhatIsOurs() throws IOException {
        write(MERGE, SPEC);
        host.file(STORE + "/driver-notes/mine", "");

        plan(GenerateOptions.defaults(), SPEC).apply();

        assertEquals(Set.of(STORE + "/driver-notes"), directories());
    }

    @Test
    void aDamagedDirectoryIsMended() throws IOException {
        String directory = write(MERGE, SPEC);
        host.file(directory + "/cdigen-hook", "").remove(directory + TREE + LIBRARY);
        host.file(directory + "/usr/lib/cdi-nvidia/libmounted-by-crun.so", "");

        assertEquals(List.of(directory), needed(plan(MERGE, SPEC)));
        write(MERGE, SPEC);
        assertFalse(plan(MERGE, SPEC).isNeeded());
        assertFalse(Files.exists(local(directory + "/usr/lib/cdi-nvidia/libmounted-by-crun.so")));
    }

    @Test
    void anAbsoluteLinkOnTheWayStaysInsideTheRoot(@TempDir Path root) throws IOException {
        FakeHost linked =
                Hosts.jetsonOrin(FakeHost.in(root)).directory("/cdigen-data").link("/var/lib", "/cdigen-data");

        Spec spec = Installed.spec(Cdi.generate(linked, MERGE), linked);

        String hook = spec.edits().hooks().get(0).path();
        assertTrue(Files.isExecutable(root.resolve(hook.replace("/var/lib", "cdigen-data"))));
    }
}
