package dev.cdigen.linker;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.host.Host;
import dev.cdigen.internal.elf.MergeHook;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.ldso.LinkingEdits;
import dev.cdigen.internal.ldso.NvidiaHookCall;
import dev.cdigen.internal.ldso.SimulatedContainer;
import dev.cdigen.spec.ContainerEdits;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Installed;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;
import org.jspecify.annotations.Nullable;

/** What holds for every generated host and image, as judged by the model that real containers vouch for. */
class LoaderLawTest {
    @Provide
    Arbitrary<HostPlan> hosts() {
        return HostPlan.any(HostPlan.Layout.values());
    }

    @Provide
    Arbitrary<HostPlan> nixosHosts() {
        return HostPlan.any(HostPlan.Layout.NIXOS);
    }

    @Provide
    Arbitrary<HostPlan> jetsons() {
        return HostPlan.any(HostPlan.Layout.JETSON);
    }

    @Provide
    Arbitrary<ImagePlan> images() {
        return ImagePlan.any();
    }

    private static Spec generate(FakeHost host, Loader loader) throws IOException {
        return Installed.spec(Cdi.generate(host, GenerateOptions.defaults().withLoader(loader)), host);
    }

    private static Prediction predict(HostPlan plan, Loader loader, ImagePlan image) throws IOException {
        FakeHost host = plan.build();
        return Linker.predict(host, generate(host, loader), "spec", image.build(plan));
    }

    /** Returns the names that break the law: they resolved to one file before, and to another or none after. */
    private static List<String> disturbed(Prediction prediction, HostPlan host) {
        return prediction.before().entrySet().stream()
                .filter(before ->
                        !sameFile(before.getValue(), prediction.after().get(before.getKey())))
                .map(Map.Entry::getKey)
                .filter(name -> !name.startsWith("libcuda.so"))
                .filter(name -> host.layout() != HostPlan.Layout.JETSON || !name.startsWith(HostPlan.LISTED_COMMON))
                .toList();
    }

    private static boolean sameFile(Library before, @Nullable Library after) {
        return after != null && !after.fromHost() && after.source().equals(before.source());
    }

    private static void assertDriverLoads(Prediction prediction) {
        for (String name : HostPlan.CUDA) {
            Library library = prediction.after().get(name);
            assertTrue(library != null && library.fromHost(), name + " is " + library + ": " + prediction.findings());
        }
    }

    @Property(seed = "1", tries = 300)
    void mountsDisturbNoLibraryOfTheImageAndDeliverTheDriver(
            @ForAll("hosts") HostPlan host, @ForAll("images") ImagePlan image) throws IOException {
        Prediction prediction = predict(host, Loader.MOUNTS, image);

        assertEquals(List.of(), disturbed(prediction, host), prediction.findings()::toString);
        assertDriverLoads(prediction);
    }

    @Property(seed = "8", tries = 150)
    void mergeDoesTheSame(@ForAll("hosts") HostPlan host, @ForAll("images") ImagePlan image) throws IOException {
        Prediction prediction = predict(host, Loader.MERGE, image);

        assertEquals(List.of(), disturbed(prediction, host), prediction.findings()::toString);
        // musl reads no cache, and the hook's links replace no real library.
        if (image.family() != ImagePlan.Family.ALPINE || image.leftover() != ImagePlan.Leftover.OLD_DRIVER) {
            assertDriverLoads(prediction);
        }
    }

    @Property(seed = "9", tries = 150)
    void mergeFindsWhatLdconfigWouldButNoPartOfASecondGlibc(
            @ForAll("hosts") HostPlan plan, @ForAll("images") ImagePlan image, @ForAll boolean besideLibc)
            throws IOException {
        FakeHost host = plan.build();
        List<String> names = besideLibc ? List.of("libadded.so.1", "libc.so.6") : List.of("libadded.so.1");

        Prediction prediction = Linker.predict(host, generate(host, Loader.MERGE), "spec", image.build(plan, names));

        assertEquals(List.of(), disturbed(prediction, plan), prediction.findings()::toString);
        boolean scanned = image.conf() != ImagePlan.Conf.ABSENT;
        if (image.family() != ImagePlan.Family.ALPINE) {
            assertEquals(scanned && !besideLibc, prediction.after().containsKey("libadded.so.1"));
        }
    }

    @Property(seed = "2", tries = 100)
    void envDoesTheSameForAnImageWithNoLibraryPath(@ForAll("hosts") HostPlan host, @ForAll("images") ImagePlan image)
            throws IOException {
        Prediction prediction = predict(host, Loader.ENV, image);

        assertDriverLoads(prediction);
        if (image.libraryPath().isEmpty()) {
            assertEquals(List.of(), disturbed(prediction, host), prediction.findings()::toString);
        }
    }

    @Property(seed = "3", tries = 150)
    void hooksBringNoSecondLibc(@ForAll("hosts") HostPlan plan, @ForAll("images") ImagePlan image) throws IOException {
        FakeHost host = plan.build();
        Spec spec = generate(host, Loader.HOOKS);

        Prediction prediction = Linker.predict(host, spec, "spec", image.build(plan));

        assertEquals(
                Optional.empty(),
                SimulatedContainer.startEmpty(host, LinkingEdits.of(spec))
                        .view()
                        .findMounted("libc.so.6"));
        assertFalse(disturbed(prediction, plan).contains("libc.so.6"), prediction.findings()::toString);
    }

    @Property(seed = "4", tries = 200)
    void theSameHostsAndImagesCrashWithASpecOfTheUnsafeShape(
            @ForAll("nixosHosts") HostPlan plan, @ForAll("images") ImagePlan image, @ForAll boolean oldHook)
            throws IOException {
        FakeHost host = oldHook ? plan.build().script(LiveHost.HOOK, "00-nvcr-*.conf") : plan.build();
        Spec unsafe = Sketch.from(generate(host, Loader.MOUNTS))
                .mount(HostPlan.GLIBC)
                .hook("update-ldcache", "--ldconfig-path", HostPlan.LDCONFIG)
                .spec();
        boolean cacheIsRead = image.family() != ImagePlan.Family.ALPINE
                && (!oldHook || image.cache().isPresent());
        boolean libcIsListed = oldHook
                ? image.isDebian() && image.conf() == ImagePlan.Conf.INCLUDES
                : image.conf() != ImagePlan.Conf.NO_INCLUDE;
        boolean crashes = cacheIsRead && !libcIsListed;

        Prediction prediction = Linker.predict(host, unsafe, "spec", image.build(plan));

        assertEquals(crashes, disturbed(prediction, plan).contains("libc.so.6"), prediction.findings()::toString);
        assertEquals(crashes, Outcome.of(prediction) == Outcome.CRASH);
        assertEquals(
                "loader-foreign-libc", Linker.check(host, unsafe, "spec").get(0).code());
        Statistics.collect(crashes);
        Statistics.coverage(coverage -> coverage.check(true).percentage(share -> share > 20));
    }

    @Property(seed = "5", tries = 150)
    void everySpecIsValidAndGivesEachPathOneAction(@ForAll("hosts") HostPlan plan, @ForAll Loader loader)
            throws IOException {
        FakeHost host = plan.build();
        Spec spec = generate(host, loader);
        List<HostPath> paths = new ArrayList<>();
        for (ContainerEdits edits : List.of(spec.edits(), spec.devices().get(0).edits())) {
            edits.mounts().forEach(mount -> paths.add(HostPath.of(mount.containerPath())));
            edits.deviceNodes().forEach(node -> paths.add(HostPath.of(node.path())));
            edits.hooks().stream()
                    .filter(hook -> !MergeHook.isCalledBy(hook))
                    .flatMap(hook -> new NvidiaHookCall(hook).values("link").stream())
                    .forEach(link -> paths.add(HostPath.of(link.substring(link.indexOf("::") + 2))));
        }

        for (HostPath path : paths) {
            assertEquals(List.of(path), paths.stream().filter(path::startsWith).toList());
        }
        assertEquals(List.of(), Linker.check(host, spec, "spec"));
        assertEquals(spec, Spec.parse(spec.text(SpecFormat.JSON), "spec.json"));
        assertEquals(spec, Spec.parse(spec.text(SpecFormat.YAML), "spec.yaml"));
    }

    @Property(seed = "6", tries = 60)
    void rowOrderAndRepeatsChangeNothing(@ForAll("jetsons") HostPlan plan, @ForAll Loader loader, @ForAll long seed)
            throws IOException {
        FakeHost host = plan.build();
        String expected = generate(host, loader).text(SpecFormat.JSON);
        List<String> rows = new ArrayList<>(new Tree(host)
                .text(HostPath.of(HostPlan.LIST))
                .orElseThrow()
                .lines()
                .toList());
        Random random = new Random(seed);
        random.ints(5, 0, rows.size()).forEach(repeated -> rows.add(rows.get(repeated)));
        Collections.shuffle(rows, random);
        host.file(HostPlan.LIST, String.join("\n", rows.subList(0, 10)))
                .file(Hosts.LISTS + "/devices.csv", String.join("\n", rows.subList(10, rows.size())));

        assertEquals(expected, generate(host, loader).text(SpecFormat.JSON));
    }

    @Property(seed = "7", tries = 60)
    void aSnapshotChangesNothing(@ForAll("hosts") HostPlan plan, @ForAll Loader loader) throws IOException {
        Assume.that(loader != Loader.MERGE); // It has no files to link, so they are mounted.
        FakeHost host = plan.build();
        String text = Cdi.scan(host, DiscoverOptions.defaults()).text();
        Host snapshot =
                Host.snapshot(FakeHost.create().file("/host.json", text).root().resolve("host.json"));

        assertEquals(
                generate(host, loader).text(SpecFormat.JSON),
                Cdi.generate(snapshot, GenerateOptions.defaults().withLoader(loader))
                        .spec()
                        .text(SpecFormat.JSON));
    }
}
