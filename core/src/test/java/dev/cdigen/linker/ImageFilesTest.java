package dev.cdigen.linker;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.cdigen.finding.CdiException;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.ldso.ImageFiles;
import dev.cdigen.testing.FakeElf;
import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImageFilesTest {
    @TempDir
    Path directory;

    private String refusal() {
        return assertThrows(CdiException.class, () -> ImageFiles.open(directory, false))
                .findings()
                .get(0)
                .fix();
    }

    @Test
    void emptyDirectoryIsRefused() {
        assertEquals("unpack the image into it, or name the image's program with Image.withProgram", refusal());
    }

    @Test
    void bundleIsRefusedInFavourOfItsRoot() {
        FakeHost.in(directory).file("/config.json", "{}").directory("/rootfs/etc");

        assertEquals("name " + directory.resolve("rootfs"), refusal());
    }

    @Test
    void oneProgramIsAnImage() throws IOException {
        FakeHost.in(directory).elf("/server", FakeElf.library(""));

        assertEquals(List.of("server"), ImageFiles.open(directory, false).list(HostPath.ROOT));
    }

    @Test
    void fileThatCannotBeReadIsNamedWithTheImagesDirectory() throws IOException {
        FakeHost.in(directory).directory("/etc");
        ImageFiles files = ImageFiles.open(directory, false);

        assertEquals(
                directory + "/etc/gone",
                assertThrows(FileSystemException.class, () -> files.elf(HostPath.of("/etc/gone")))
                        .getFile());
    }
}
