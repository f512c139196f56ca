package dev.cdigen.discover;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.Option;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Hosts;
import dev.cdigen.testing.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class Compat32Test {
    private static final String PRIVATE = "/usr/lib/nvidia-cdi32";
    private static final DiscoverOptions WITH_32 = DiscoverOptions.defaults().withCompat32(true);

    private static FakeHost hostWith32In(String directory) {
        FakeHost host = Hosts.debian(FakeHost.create());
        Hosts.desktopLibraries(host, directory, FakeElf::i386);
        return host;
    }

    private static Outcome outcome(Loader loader) throws IOException {
        return Outcome.of(
                hostWith32In("/usr/lib32"),
                GenerateOptions.defaults().withLoader(loader).withDiscovery(WITH_32));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/usr/lib/i386-linux-gnu", "/usr/lib32", "/usr/lib", "/run/opengl-driver-32/lib"})
    void theyComeOnRequestAndTakeNoPathOfA64BitLibrary(String directory) throws IOException {
        FakeHost host = hostWith32In(directory);
        Map<String, String> without = Outcome.of(host).mounts();

        Outcome with = Outcome.of(host, WITH_32);

        assertEquals(Outcome.of(Hosts.debian(FakeHost.create())).mounts(), without);
        assertTrue(with.mounts().entrySet().containsAll(without.entrySet()));
        assertEquals(
                directory + "/libGLX_nvidia.so." + Hosts.VERSION, with.mounts().get(PRIVATE + "/libGLX_nvidia.so.0"));
        assertEquals(with, Outcome.of(host.snapshot(), WITH_32));
    }

    @Test
    void everyLoaderPointsAtThem() throws IOException {
        for (String directory : List.of("/usr/lib/i386-linux-gnu", "/usr/lib32")) {
            assertEquals(
                    "/usr/lib32/libcuda.so." + Hosts.VERSION,
                    outcome(Loader.MOUNTS).mounts().get(directory + "/libcuda.so.1"));
        }
        assertEquals(List.of(PRIVATE), outcome(Loader.HOOKS).arguments("--folder"));
        assertEquals(List.of(PRIVATE), outcome(Loader.MERGE).arguments("--libraries32"));
        assertTrue(outcome(Loader.ENV).spec().edits().env().contains("LD_LIBRARY_PATH=/usr/lib/nvidia-cdi:" + PRIVATE));
    }

    @Test
    void hostWithoutThemIsWarnedOf() throws IOException {
        assertEquals(
                List.of("driver-incomplete " + Option.COMPAT32),
                Outcome.of(Hosts.debian(FakeHost.create()), WITH_32).noticed());
    }
}
