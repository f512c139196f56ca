package dev.cdigen.internal.discover;

import dev.cdigen.internal.elf.SystemDirectories;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.Elf;
import java.util.List;
import java.util.Optional;

/** Repeats the driver's GBM backends wherever an image's Mesa may look, which is only in its own library directory. */
final class GbmBackends {
    private GbmBackends() {}

    static void addTo(DriverFiles files) {
        for (DriverFile file : files.where(file -> file.path().name().endsWith("_gbm.so"))) {
            String name = file.path().name();
            Optional<Elf> library = file.elf().filter(elf -> elf.bits() == 64);
            if (library.isPresent() && file.path().parent().name().equals("gbm")) {
                // Debian's, Red Hat's and Arch's. Not /usr/lib64: Arch has a link there that some builds of crun
                // refuse.
                for (String directory :
                        List.of("/usr/lib/" + SystemDirectories.triplet(library.get()), "/lib64", "/usr/lib")) {
                    files.offer(
                            file.at(ContainerPath.of(directory).append("gbm").append(name)));
                }
            }
        }
    }
}
