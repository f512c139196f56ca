package dev.cdigen.cli.shipping;

import dev.cdigen.testing.Exec;
import dev.cdigen.testing.Golden;
import dev.cdigen.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What {@code mvn package} made. */
final class Dist {
    static final String VERSION = System.getProperty("cdigen.version");
    static final String ARCHIVE_NAME = "cdigen-" + VERSION + ".tar.gz";
    static final Path ARCHIVE = Project.ROOT.resolve("cli/target/" + ARCHIVE_NAME);
    static final Path DEB = Project.ROOT.resolve("cli/target/cdigen_" + VERSION + "_all.deb");
    static final Path SWAP_DEB = DEB.resolveSibling("cdigen-toolkit_" + VERSION + "_all.deb");
    static final Path RPM = DEB.resolveSibling("cdigen-" + VERSION + "-1.noarch.rpm");
    static final Path SWAP_RPM = DEB.resolveSibling("cdigen-toolkit-" + VERSION + "-1.noarch.rpm");
    static final List<Path> PACKAGES = List.of(DEB, SWAP_DEB, RPM, SWAP_RPM);
    static final Path JETSON = Golden.DIRECTORY.resolve("jetson-orin/host.json");
    static final Exec VERSION_RUN = new Exec(0, "cdi " + VERSION + "\n", "");

    private Dist() {}

    /** Unpacks an archive so that {@code home} holds {@code bin}, and returns {@code home}. */
    static Path unpack(Path archive, Path home) throws IOException {
        Exec.run("tar", "-xf", archive, "--strip-components=1", "-C", Files.createDirectories(home))
                .requireSuccess();
        return home;
    }

    /** Returns the spec that {@link #JETSON} must give. */
    static String jetsonSpec() throws IOException {
        return Files.readString(JETSON.resolveSibling("mounts.json"));
    }
}
