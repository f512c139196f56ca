package dev.cdigen.setup;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.Cdi;
import dev.cdigen.discover.DiscoverOptions;
import dev.cdigen.discover.ExtraMount;
import dev.cdigen.finding.Option;
import dev.cdigen.finding.Severity;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.testing.FakeHost;
import dev.cdigen.testing.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An option in the defaults file counts while it is there, and no longer. */
class DefaultsFileOptionsTest {
    private static final String DEFAULTS = "/etc/default/cdigen";
    private static final String MOUNT = "CDIGEN_OPTIONS=--mount /srv/private\n";
    private static final SetupOptions USUAL = SetupOptions.defaults();

    @TempDir
    Path scratch;

    private FakeHost host;
    private Setup setup;

    @BeforeEach
    void createHost() throws IOException {
        host = Server.in(scratch).withCdi().files().file("/srv/private/data", "x");
        setup = Cdi.setup(host);
    }

    private static boolean mounts(SetupPlan plan) {
        return plan.spec().orElseThrow().edits().mounts().stream()
                .anyMatch(mount -> mount.hostPath().startsWith("/srv/private"));
    }

    private static SetupOptions mounting() {
        return USUAL.withSpec(GenerateOptions.defaults()
                .withDiscovery(DiscoverOptions.defaults().withMounts(List.of(ExtraMount.of("/srv/private")))));
    }

    private List<String> problems() throws IOException {
        return Cdi.doctor(host).examine().findings().stream()
                .filter(finding -> finding.severity() != Severity.NOTE)
                .map(finding -> finding.code() + " " + finding.location())
                .toList();
    }

    @Test
    void isNotRemembered() throws IOException {
        host.file(DEFAULTS, MOUNT);
        assertTrue(mounts(setup.plan(USUAL).apply()));
        assertTrue(mounts(setup.planRefresh(USUAL)));

        host.file(DEFAULTS, "");

        assertFalse(mounts(setup.planRefresh(USUAL)));
        assertFalse(mounts(setup.plan(USUAL)));
    }

    @Test
    void oneThatAnEarlierReleaseRememberedIsLeftToTheFileByTheNextSetup() throws IOException {
        setup.plan(mounting()).apply();
        host.file(DEFAULTS, MOUNT);
        setup.plan(USUAL).apply();

        host.file(DEFAULTS, "");

        assertFalse(mounts(setup.planRefresh(USUAL)));
    }

    @Test
    void aRememberedValueOutlastsAnotherInTheFile() throws IOException {
        setup.plan(mounting()).apply();
        host.file("/srv/other/data", "x").file(DEFAULTS, "CDIGEN_OPTIONS=--mount /srv/other\n");
        assertFalse(mounts(setup.plan(USUAL).apply()));

        host.file(DEFAULTS, "");

        assertTrue(mounts(setup.planRefresh(USUAL)));
    }

    @Test
    void countsForTheDoctor() throws IOException {
        setup.plan(USUAL).apply();
        assertEquals(List.of(), problems());

        host.file(DEFAULTS, "CDIGEN_OPTIONS=--device-id 7\n");
        assertEquals(List.of("device-unknown " + Option.DEVICE_IDS), problems());

        host.file(DEFAULTS, "\nCDIGEN_OPTIONS=--lodaer env\n");
        assertTrue(
                problems().contains("option-invalid /etc/default/cdigen:2"),
                problems().toString());
    }
}
