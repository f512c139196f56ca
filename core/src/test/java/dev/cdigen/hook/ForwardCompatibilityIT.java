package dev.cdigen.hook;

import static dev.cdigen.hook.Bundle.CACHE;
import static dev.cdigen.hook.Bundle.DRIVER;
import static dev.cdigen.hook.Bundle.entry;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.cdigen.testing.FakeCache;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The image is laid out as CUDA's are, and has cached its own driver and a stub, as vLLM's and TensorFlow's have. */
class ForwardCompatibilityIT {
    private static final String COMPAT = "/usr/local/cuda/compat";
    private static final String REAL_COMPAT = "/usr/local/cuda-13.1/compat";
    private static final String[] OPTIONS = {"--compat", COMPAT, "--driver-version", "570.86.10"};

    @TempDir
    Path scratch;

    private Bundle bundle;

    @BeforeEach
    void makeImage() throws IOException {
        bundle = new Bundle(scratch);
        bundle.image()
                .file(DRIVER + "/libnvidia-ml.so.1", "")
                .link("/usr/local/cuda", "/etc/alternatives/cuda")
                .link("/etc/alternatives/cuda", "/usr/local/cuda-13.1")
                .link(REAL_COMPAT + "/libcuda.so.1", "libcuda.so.590.44.01")
                .file(CACHE, FakeCache.of(REAL_COMPAT + "/libcuda.so.1", "/stubs/libcuda.so.1"), "rw-r--r--");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # The image's version, its note, the host's driver, the host's CUDA, and whether the image's is used.
            590.44.01 | {"driver":[535,570]}                    | 570.86.10 | ''    | true
            590.44.01 | { "Driver" : [ 535 , 570 ] }            | 570.86.10 | 14.0  | true
            590.44.01 | {"driver":[535,5700]}                   | 570.86.10 | ''    | false
            590.44.01 | {"CUDA version":"13.1"}                 | 570.86.10 | 12.8  | false
            590.44.01 | {}                                      | 570.86.10 | ''    | false
            570.124.06 | {"driver":[570]}                       | 570.86.10 | ''    | true
            570.86.15 | {"driver":[570]}                        | 570.86.10 | ''    | true
            570.86.10 | {"driver":[570]}                        | 570.86.10 | ''    | false
            550.163.01 | {"driver":[535,570]}                   | 570.86.10 | ''    | false
            1.1       | {"format":1,"CUDA version":"13.2"}      | ''        | 12.6  | true
            1.1       | {"CUDA Version":"12.10"}                | ''        | 12.9  | true
            1.1       | {"CUDA version":"12.6"}                 | ''        | 12.6  | false
            1.1       | {"CUDA version":"12.2"}                 | ''        | 12.6  | false
            1.1       | {"CUDA version":"13.2"}                 | ''        | ''    | false
            1.2.3.4   | {"CUDA version":"13.2","driver":[]}     | 570.86.10 | 12.8  | true
            590.44.01 |                                         | 570.86.10 | ''    | true
            590.44.01 | {"driver":[535]                         | 570.86.10 | ''    | true
            590.44.01 |                                         | 570.86.10 | 12.8  | false
            570.124.06 |                                        | 570.86.10 | ''    | false
            550.163.01 |                                        | 570.86.10 | ''    | false
            590.x     |                                         | 570.86.10 | ''    | false
            """)
    void followsNvidiasRule(String version, String note, String driver, String cuda, boolean used) throws IOException {
        Compiler compiler = new Compiler(scratch, "gcc");
        byte[] library = note == null ? compiler.library("libcuda.so.1") : compiler.libraryWithNote(note);
        bundle.image().file(REAL_COMPAT + "/libcuda.so." + version, library, "rw-r--r--");

        bundle.runCleanly("--compat", COMPAT, "--driver-version", driver, "--cuda-version", cuda);

        assertLibcudaIsIn(used ? COMPAT : DRIVER);
    }

    @Test
    void aNoteThatClaimsMoreTextThanItHasIsReadAsOrinsIs() throws IOException {
        byte[] library = new Compiler(scratch, "gcc").libraryWithNote("{\"CUDA version\":\"13.2\"}", 100);
        bundle.image().file(REAL_COMPAT + "/libcuda.so.1.1", library, "rw-r--r--");

        bundle.runCleanly("--compat", COMPAT, "--cuda-version", "12.6");

        assertLibcudaIsIn(COMPAT);
    }

    @Test
    void aNewerDriverBringsItsCompanionsAndLeavesTheHostsOthers() throws IOException {
        addNewerDriver();
        bundle.image().file(DRIVER + "/libnvidia-nvvm.so.4", "").file(REAL_COMPAT + "/libnvidia-nvvm.so.4", "");

        bundle.runCleanly(OPTIONS);

        assertEquals(
                List.of(
                        entry(COMPAT, "libnvidia-nvvm.so.4"),
                        entry(DRIVER, "libnvidia-ml.so.1"),
                        entry(COMPAT, "libcuda.so.590.44.01"),
                        entry(COMPAT, "libcuda.so.1")),
                bundle.cached(CACHE));
    }

    @Test
    void aNewerDriverIsNotUsedUnlessTheSpecAllows() throws IOException {
        addNewerDriver();

        bundle.runCleanly("--driver-version", "570.86.10");

        assertLibcudaIsIn(DRIVER);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            touch libcuda.so.595.1                                      ; it has more than one version
            rm libcuda.so.1                                             ; it has no libcuda.so.1
            chmod 600 libcuda.so.590*                                   ; it cannot be read by every user
            seq -f lib%g.so 3000 | xargs touch                          ; it has too many libraries
            seq -f lib%g.so 2045 | xargs touch                          ; it has too many libraries
            ln -sfn /usr/local/cuda $root/etc/alternatives/cuda         ;
            cp -r . $host/compat && ln -sfn /proc/1/root$host $root/usr/local/cuda ;
            mv libcuda.so.590* other && ln -s other libcuda.so.590.1    ;
            rm libcuda.so.590* && mkfifo libcuda.so.590.1               ;
            rm -r $PWD                                                  ;
            chmod 700 ..                                                ; its directory cannot be read by every user
            chmod 700 ..  && rm -r $PWD                                 ;
            """)
    void theHostsDriverStaysUnlessTheImageHasOneThatEveryUserCanLoad(String change, String reason) throws IOException {
        addNewerDriver();
        // Process 1 has this machine's root, as a runtime's first process has the host's.
        bundle.before("mkdir proc; mount -t proc proc proc; cd ." + REAL_COMPAT + "; " + change);

        assertEquals(
                reason == null
                        ? ""
                        : "cdigen-hook: /etc/ld.so.cache: the image's own CUDA driver is not used: " + reason + "\n",
                bundle.run(OPTIONS).err());
        assertLibcudaIsIn(DRIVER);
    }

    @Test
    void aHugeLibraryIsNotReadWhole() throws IOException {
        bundle.before("truncate -s 1T ." + REAL_COMPAT + "/libcuda.so.590.44.01")
                .runCleanly(OPTIONS);

        assertLibcudaIsIn(COMPAT);
    }

    @Test
    void theChoiceReachesLdconfigAndTheLinksAndEndsWithItsReason() throws IOException {
        addNewerDriver();
        bundle.image()
                .directory("/etc/ld.so.conf.d")
                .file(DRIVER + "/libcuda.so.1", "ELF")
                .file(DRIVER + "/libnvidia-ml.so.1", "ELF");
        bundle.after("cat etc/ld.so.conf.d/*; readlink lib/*");
        String[] options = Stream.of(OPTIONS, link("libcuda.so.1"), link("libnvidia-ml.so.1"))
                .flatMap(Stream::of)
                .toArray(String[]::new);

        assertEquals(
                List.of(COMPAT, DRIVER, COMPAT + "/libcuda.so.1", DRIVER + "/libnvidia-ml.so.1"),
                bundle.runCleanly(options).lines().toList());
        assertEquals("", bundle.text("/etc/ld.so.conf.d/00-cdi-nvidia.conf"), "what a committed image keeps");

        // The engine still has the arguments from before this upgrade.
        bundle.image().file(DRIVER + "/driver-version", "595.45.04\n");
        assertEquals(
                List.of(DRIVER, DRIVER + "/libcuda.so.1", DRIVER + "/libnvidia-ml.so.1"),
                bundle.runCleanly(options).lines().toList());
        assertLibcudaIsIn(DRIVER);
    }

    private static String[] link(String name) {
        return new String[] {"--link", DRIVER + "/" + name, "/lib/" + name};
    }

    private void addNewerDriver() {
        bundle.image().file(REAL_COMPAT + "/libcuda.so.590.44.01", "no note");
    }

    private void assertLibcudaIsIn(String directory) throws IOException {
        assertEquals(
                List.of(entry(directory, "libcuda.so.1")),
                bundle.cached(CACHE).stream()
                        .filter(line -> line.startsWith("libcuda.so.1 "))
                        .toList());
    }
}
