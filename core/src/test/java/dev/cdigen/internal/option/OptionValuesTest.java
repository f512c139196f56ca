package dev.cdigen.internal.option;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.cdigen.containerd.RuntimeOptions;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.ExtraMount;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.setup.SetupOptions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class OptionValuesTest {
    private static GenerateOptions some() {
        return GenerateOptions.defaults()
                .withDiscovery(DiscoverOptions.defaults()
                        .withMounts(List.of(ExtraMount.of("/a").at("/b"))))
                .withLoader(Loader.MERGE);
    }

    @Test
    void optionsThatSetTheSameAreEqual() {
        assertEquals(some(), some().withDiscovery(some().discovery()));
        assertEquals(some().hashCode(), some().hashCode());
        assertNotEquals(some(), some().withDiscovery(DiscoverOptions.defaults()));
        assertEquals(
                SetupOptions.defaults().withSpec(some()),
                SetupOptions.defaults().withSpec(some()));
        assertEquals(
                RuntimeOptions.defaults().withCdi(true),
                RuntimeOptions.defaults().withCdi(true));
        assertNotEquals(
                RuntimeOptions.defaults().withCdi(true),
                RuntimeOptions.defaults().withCdi(false));
    }

    @Test
    void anOptionSetToItsDefaultIsNotUnset() {
        GenerateOptions set = GenerateOptions.defaults().withLoader(Loader.MOUNTS);

        assertEquals(GenerateOptions.defaults().loader(), set.loader());
        assertNotEquals(GenerateOptions.defaults(), set);
    }

    @Test
    void textShowsWhatIsSet() {
        assertEquals("GenerateOptions[loader=MERGE, mounts=[/a:/b], optionalMounts=[]]", some().toString());
        assertEquals(
                "DiscoverOptions[waitMillis=2000]",
                DiscoverOptions.defaults().withPatience(Duration.ofSeconds(2)).toString());
        assertEquals(
                "SetupOptions[kubernetes=true]",
                SetupOptions.defaults().withKubernetes(true).toString());
        assertEquals("RuntimeOptions[]", RuntimeOptions.defaults().toString());
    }
}
