package dev.cdigen.containerd;

import static dev.cdigen.containerd.ConfigFixture.AS_DEFAULT;
import static dev.cdigen.containerd.ConfigFixture.CONFIG;
import static dev.cdigen.containerd.ConfigFixture.DROP_IN;
import static dev.cdigen.containerd.ConfigFixture.NODE;
import static dev.cdigen.containerd.ConfigFixture.refusal;
import static dev.cdigen.containerd.ConfigFixture.toml;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.CdiException;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RemoveTest {
    private static final String RECORD = CONFIG + ".cdigen-undo";
    private static final String KATA = "\n[CRI.containerd.runtimes.kata]\nruntime_type = 'kata'\n";

    private static ConfigFixture configured(String config, RuntimeOptions options) throws IOException {
        ConfigFixture node = ConfigFixture.of(config);
        node.configure(options);
        return node;
    }

    @Test
    void withoutARecordNothingIsGuessedAndNothingFails() throws IOException {
        ConfigFixture node = configured(NODE, AS_DEFAULT);
        node.remove();
        assertEquals(List.of("NOTE undo-record-missing config.toml.cdigen-undo"), node.remove());
        assertEquals(ConfigFixture.of(NODE).everything(), node.everything());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRuntimeThatWasThereBeforeIsNotTakenForAMovedOne(boolean dropIn) throws IOException {
        String original = "version = 3\n[CRI3.containerd.runtimes.nvidia]\nruntime_type = 'SHIM'\n";
        ConfigFixture node = configured(original, dropIn ? AS_DEFAULT.withDropIn(DROP_IN) : AS_DEFAULT);
        node.edit(CONFIG, text -> "# mine\n" + text);
        assertEquals(List.of(), node.remove());
        assertEquals(ConfigFixture.of("# mine\n" + original).everything(), node.everything());
    }

    @Test
    void aRuntimeThatSomeoneMovedToAnImportIsNotClaimedToBeGone() throws IOException {
        String original = "version = 3\nimports = ['conf.d/*.toml']\n";
        ConfigFixture node = configured(original, RuntimeOptions.defaults());
        node.file(DROP_IN, node.text(CONFIG).replace(original, "")).file(CONFIG, original + "# split\n");
        assertEquals(List.of("ERROR containerd-edit-refused conf.d/nvidia.toml:3"), refusal(node::remove));
    }

    @Test
    void ourKeysAreFoundInAConfigThatWasConvertedToVersionThree() throws IOException {
        ConfigFixture node = configured("disabled_plugins = ['cri']\n", AS_DEFAULT.withEnableCri(true));
        String runc = "[CRI3.containerd.runtimes.runc]\nruntime_type = 'SHIM'\nsandboxer = 'podsandbox'\n";
        node.file(CONFIG, """
                version = 3
                disabled_plugins = []
                [CRI3]
                enable_cdi = true
                [CRI3.containerd]
                default_runtime_name = 'nvidia'
                [CRI3.containerd.runtimes.nvidia]
                runtime_type = 'SHIM'
                sandboxer = 'podsandbox'
                [CRI3.containerd.runtimes.nvidia.options]
                BinaryName = '/usr/bin/nvidia-container-runtime'
                """ + runc);

        assertEquals(List.of(), node.remove());

        assertEquals(
                toml("version = 3\ndisabled_plugins = [\"io.containerd.grpc.v1.cri\"]\n[CRI3]\n[CRI3.containerd]\n"
                        + runc),
                node.text(CONFIG));
    }

    @Test
    void editsBetweenAndAfterSeveralRunsAllStay() throws IOException {
        String original = NODE + "[CRI.containerd]\ndefault_runtime_name   = 'runc' # for now\n";
        ConfigFixture node = configured(original, RuntimeOptions.defaults());
        node.edit(CONFIG, text -> "oom_score = 1\n" + text);
        node.configure(AS_DEFAULT.withRuntimePath("/opt/runtime"));
        node.edit(CONFIG, text -> text + "# mine\n");

        assertEquals(List.of(), node.remove());
        assertEquals(toml("oom_score = 1\n" + original + "# mine\n"), node.text(CONFIG));
    }

    @Test
    void commentsOnOurLinesStay() throws IOException {
        ConfigFixture node =
                configured("version = 2\n", RuntimeOptions.defaults().withCdiOnly(true));
        node.edit(CONFIG, text -> text.replace("enable_cdi = true", "# above\nenable_cdi = true # beside"));
        node.remove();
        assertEquals("version = 2\n# above\n# beside\n", node.text(CONFIG));
    }

    @Test
    void aDefaultThatSomeoneChangedSinceStays() throws IOException {
        ConfigFixture node = configured(NODE + KATA, AS_DEFAULT);
        node.edit(CONFIG, text -> text.replace("= \"nvidia\"", "= 'kata'"));
        assertEquals(1, node.remove().size());
        assertEquals("kata", node.containerd().show().defaultRuntime().value());
        assertFalse(node.text(CONFIG).contains("nvidia"));
    }

    @Test
    void aRuntimeThatSomeoneChangedSinceStaysWhole() throws IOException {
        ConfigFixture node = configured("", RuntimeOptions.defaults().withCdi(false));
        node.edit(CONFIG, text -> text + "SystemdCgroup = true\n");
        String changed = node.text(CONFIG);
        assertEquals(List.of("ERROR undo-edit-kept config.toml:6"), node.remove());
        assertEquals(changed, node.text(CONFIG));
    }

    @Test
    void runcAndTheVersionStayForARuntimeThatSomeoneAdded() throws IOException {
        ConfigFixture node = configured("", AS_DEFAULT);
        node.edit(CONFIG, text -> text + KATA);
        node.remove();
        assertEquals(
                toml("version = 2\n\n[CRI.containerd.runtimes.runc]\nruntime_type = \"SHIM\"\n" + KATA),
                node.text(CONFIG));
    }

    @Test
    void aRuntimeThatSomeoneMadeTheDefaultIsNotPulledAway() throws IOException {
        ConfigFixture node = configured("imports = ['/etc/*.toml']\n" + NODE, RuntimeOptions.defaults());
        node.file("/etc/default.toml", "[CRI.containerd]\ndefault_runtime_name = 'nvidia'\n");
        Map<String, String> before = node.everything();
        assertEquals(List.of("ERROR containerd-edit-refused /etc/default.toml:2"), refusal(node::remove));
        assertEquals(before, node.everything());
    }

    @Test
    void aFormerDefaultWhoseProgramIsMissingComesBackWithNoRestart() throws IOException {
        ConfigFixture node = configured(NODE + "BinaryName = '/gone'\n", AS_DEFAULT);
        assertFalse(node.containerd().remove().restartRequired());
        assertEquals(List.of("WARNING runtime-file-missing config.toml:9"), node.remove());
    }

    @Test
    void criIsDisabledAgainBesideWhatOthersDisabled() throws IOException {
        ConfigFixture node = configured("disabled_plugins = ['cri', 'zfs']\n", AS_DEFAULT.withEnableCri(true));
        node.edit(CONFIG, text -> text.replace("'zfs'", "'zfs', 'aufs'"));
        node.remove();
        assertEquals("disabled_plugins = [\"cri\", 'zfs', 'aufs']\n", node.text(CONFIG));
    }

    @Test
    void filesThatWeCreatedStayOnceChangedAndSoDoesTheirImport() throws IOException {
        ConfigFixture node =
                configured("version = 3\n", AS_DEFAULT.withDropIn(DROP_IN).withRuntimeClassFile("/class.yaml"));
        node.edit(DROP_IN, text -> text + "\n[debug]\nlevel = 'warn'\n");
        node.edit("/class.yaml", text -> text + "# mine\n");

        assertEquals(
                List.of("WARNING undo-edit-kept conf.d/nvidia.toml", "ERROR undo-edit-kept /class.yaml"),
                node.remove());

        assertEquals("version = 3\nimports = [\"" + DROP_IN + "\"]\n", node.text(CONFIG));
        assertFalse(node.text(DROP_IN).contains("nvidia"));
        assertTrue(node.text(DROP_IN).endsWith("[debug]\nlevel = 'warn'\n"));
        assertTrue(node.text("/class.yaml").endsWith("# mine\n"));
    }

    @Test
    void theImportOfADropInThatSomeoneDeletedGoesToo() throws IOException {
        ConfigFixture node = configured("version = 3\n", AS_DEFAULT.withDropIn(DROP_IN));
        node.host().remove(DROP_IN);
        node.remove();
        assertEquals("version = 3\n", node.text(CONFIG));
    }

    @Test
    void theRecordDoesNotGrowWhenTheConfigIsResetBeforeEachRun() throws IOException {
        ConfigFixture node = configured(NODE, AS_DEFAULT);
        String first = node.text(RECORD);
        node.file(CONFIG, NODE).configure(AS_DEFAULT);
        assertEquals(first, node.text(RECORD));
    }

    @Test
    void aCopyOfAConfigAndItsRecordNeverTouchesTheOriginal() throws IOException {
        ConfigFixture node = configured("version = 3\n", AS_DEFAULT);
        String original = node.text(CONFIG);
        Containerd copy = node.file("/copy.toml", original)
                .file("/copy.toml.cdigen-undo", node.text(RECORD))
                .containerd()
                .withConfig("/copy.toml");
        copy.remove().apply();
        assertEquals(List.of(original, "version = 3\n"), List.of(node.text(CONFIG), node.text("/copy.toml")));

        node.configure(AS_DEFAULT.withRuntimeName("gpu").withDropIn(DROP_IN));
        node.file("/copy.toml.cdigen-undo", node.text(RECORD));
        assertEquals(List.of("ERROR undo-record-invalid /copy.toml.cdigen-undo"), refusal(copy::remove));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"version": 2, "anything": []} | has version 2
            {"version": 1, "config": "/a"} | damaged
            {"version": 1, "con            | damaged
            []                             | damaged
            """)
    void anUnusableRecordStopsBothCommandsAndIsKept(String record, String message) throws IOException {
        ConfigFixture node = ConfigFixture.of(NODE).file(RECORD, record);
        Map<String, String> before = node.everything();
        assertTrue(assertThrows(CdiException.class, node::remove).getMessage().contains(message));
        assertTrue(assertThrows(CdiException.class, () -> node.configure(AS_DEFAULT))
                .getMessage()
                .contains(message));
        assertEquals(before, node.everything());
    }

    /** The fixture is what the first release left on a host. It must never be regenerated. */
    @Test
    void aRecordOfVersionOneCanStillBeUndone() throws IOException {
        ConfigFixture node = new ConfigFixture();
        Path frozen = Project.ROOT.resolve("core/src/test/resources/undo-record-v1");
        for (String file : List.of("config.toml", "config.toml.cdigen-undo", "conf.d/nvidia.toml", "class.yaml")) {
            node.host().file("/etc/containerd/" + file, Files.readString(frozen.resolve(file)));
        }
        assertEquals(List.of(), node.remove());
        assertEquals(
                ConfigFixture.of("version = 3\n# edited between two runs\n").everything(), node.everything());
    }

    /** Each {@code after} is what release 0.1.0 made of its {@code before}. They must never be regenerated. */
    @ParameterizedTest
    @ValueSource(strings = {"in-place", "drop-in", "runtime-class", "no-config"})
    void whatTheFirstReleaseConfiguredIsUndoneToTheByte(String sample) throws IOException {
        ConfigFixture node = frozen(sample + "/after");
        assertEquals(List.of(), node.remove());
        assertEquals(frozen(sample + "/before").everything(), node.everything());
    }

    private static ConfigFixture frozen(String name) throws IOException {
        ConfigFixture node = new ConfigFixture();
        Path top = Project.ROOT.resolve("core/src/test/resources/undo-records-0.1.0/" + name);
        try (Stream<Path> tree = Files.exists(top) ? Files.walk(top) : Stream.empty()) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                node.host().file("/" + top.relativize(file), Files.readString(file));
            }
        }
        return node;
    }
}
