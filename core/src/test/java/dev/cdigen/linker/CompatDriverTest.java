package dev.cdigen.linker;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cdigen.finding.Finding;
import dev.cdigen.spec.Spec;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompatDriverTest {
    private static final String COMPAT = "/usr/local/cuda/compat";

    @ParameterizedTest
    @CsvSource({
        "580.65.06, 610.10.01, true,  image-compat-driver, programs get",
        "580.65.06, 580.178.04, true, image-compat-driver, programs get",
        "580.65.06, 610.10.01, false, image-compat-driver, is not used",
        "580.65.06, 535.54.03, true,  image-driver-stale,  is not the host's",
        "1.1,       1.1,       true,  image-compat-driver, programs get"
    })
    void onlyAnOlderOneIsStale(String hosts, String images, boolean onLibraryPath, String code, String words)
            throws IOException {
        List<Finding> findings = findings(hosts, images, onLibraryPath);

        assertEquals(List.of(code), findings.stream().map(Finding::code).toList());
        assertTrue(findings.get(0).message().contains(words), findings::toString);
    }

    @Test
    void anOlderOneThatIsNotUsedGoesUnmentioned() throws IOException {
        assertEquals(List.of(), findings("580.65.06", "535.54.03", false));
    }

    private static List<Finding> findings(String hosts, String images, boolean onLibraryPath) throws IOException {
        FakeElf libcuda = FakeElf.library("libcuda.so.1", "libc.so.6");
        FakeHost host = FakeHost.create().elf("/driver/libcuda.so." + hosts, libcuda);
        FakeHost image = Roots.debian()
                .elf("/usr/local/cuda-13/compat/libcuda.so." + images, libcuda)
                .link("/usr/local/cuda-13/compat/libcuda.so.1", "libcuda.so." + images)
                .link("/usr/local/cuda", "cuda-13");
        Spec spec = new Sketch()
                .mount("/driver/libcuda.so." + hosts, "/usr/lib/libcuda.so.1")
                .spec();
        return Linker.predict(host, spec, "spec", Image.at(image.root()).withLibraryPath(onLibraryPath ? COMPAT : ""))
                .findings();
    }
}
