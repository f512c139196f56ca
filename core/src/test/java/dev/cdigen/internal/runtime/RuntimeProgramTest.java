package dev.cdigen.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RuntimeProgramTest {
    @ParameterizedTest
    @ValueSource(strings = {"x86_64", "aarch64"})
    void aCopyHoldsItsSettings(String processor) throws IOException {
        RuntimeSettings settings = RuntimeSettings.DEFAULTS.withRuntimes(List.of("/opt/\"é\"/crun"));
        byte[] program = RuntimeProgram.bytes(processor, settings);

        assertTrue(RuntimeProgram.isOurs(program));
        assertEquals(Optional.of(settings), RuntimeProgram.settingsOf(program));
        assertEquals(
                Optional.of(RuntimeSettings.DEFAULTS), RuntimeProgram.settingsOf(RuntimeProgram.shipped(processor)));
    }

    @Test
    void otherFilesAreNotOurs() {
        for (String file : List.of("", "\177ELF nvidia-container-runtime", "#!/bin/sh\n# cdigen-runtime-settings\0")) {
            assertFalse(RuntimeProgram.isOurs(file.getBytes(UTF_8)));
        }
    }

    @Test
    void readsTheKeptSettingsOfVersion1() throws IOException {
        String kept = Files.readString(RuntimeTableTest.KEPT.resolve("settings.json"));
        RuntimeSettings expected = RuntimeSettings.DEFAULTS
                .withRuntimes(List.of("/usr/libexec/crio/crun"))
                .withPluginDirectories(
                        RuntimeSettings.DEFAULTS.pluginDirectories().subList(0, 1))
                .withVariables(List.of("DOCKER_RESOURCE_GPU"))
                .withPods(new PodPolicy(true, true));

        assertEquals(
                Optional.of(expected),
                RuntimeProgram.settingsOf(("\177ELFcdigen-runtime-settings\0" + kept).getBytes(UTF_8)));
    }

    @Test
    void refusesSettingsThatTheProgramCouldNotUse() {
        RuntimeSettings tooLong = RuntimeSettings.DEFAULTS.withVariables(List.of("x".repeat(4096)));
        assertThrows(IllegalArgumentException.class, () -> RuntimeProgram.bytes("x86_64", tooLong));
        assertThrows(IllegalArgumentException.class, () -> RuntimeSettings.DEFAULTS.withRuntimes(List.of("bin/runc")));
    }
}
