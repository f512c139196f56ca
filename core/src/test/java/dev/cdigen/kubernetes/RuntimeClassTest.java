package dev.cdigen.kubernetes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.cdigen.finding.CdiException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RuntimeClassTest {
    @Test
    void theHandlerStandsAtTheTopAndNamesStayStrings() {
        assertEquals(
                """
                ---
                apiVersion: "node.k8s.io/v1"
                kind: "RuntimeClass"
                metadata:
                  name: "gpu.example.com"
                handler: "010"
                """, RuntimeClass.forHandler("010").withName("gpu.example.com").toYaml());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "Nvidia", "nvidia_cdi", "nvidia.cdi", "-nvidia", "nvidia-", "nvidia\n"})
    void aHandlerMustBeADnsLabel(String handler) {
        assertThrows(CdiException.class, () -> RuntimeClass.forHandler(handler));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "GPU", "a..b", "a.", "a.-b", "a b"})
    void aNameMustBeADnsSubdomain(String name) {
        assertThrows(CdiException.class, () -> RuntimeClass.forHandler("nvidia").withName(name));
    }

    @Test
    void lengthsAreLimitedAsKubernetesLimitsThem() {
        RuntimeClass longest = RuntimeClass.forHandler("a".repeat(63)).withName("b".repeat(253));
        assertEquals(
                List.of(63, 253),
                List.of(longest.handler().length(), longest.name().length()));
        assertThrows(CdiException.class, () -> RuntimeClass.forHandler("a".repeat(64)));
        assertThrows(CdiException.class, () -> longest.withName("b".repeat(254)));
    }
}
