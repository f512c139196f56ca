package dev.cdigen.internal.discover;

import dev.cdigen.internal.elf.SystemDirectories;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.Elf;
import java.util.List;
import java.util.Optional;

/**
 * Adds the driver's GBM backends to each distribution's library directory, the only place where an image's Mesa looks.
 */
final class GbmBackends {
    private GbmBackends() {}

    static void addTo(DriverFiles files) {
        for (DriverFile file : files.where(file -> file.path().name().endsWith("_gbm.so"))) {
            String name = file.path().name();
            Optional<Elf> library = file.elf().filter(elf -> elf.bits() == 64);
            if (library.isPresent() && file.path().parent().name().equals("gbm")) {
                // These are Debian's, Red Hat's and Arch's. /usr/lib64 is left out: on Arch it is a link, which some
                // builds of crun refuse.
                for (String directory :
                        List.of("/usr/lib/" + SystemDirectories.triplet(library.get()), "/lib64", "/usr/lib")) {
                    files.offer(
                            file.at(ContainerPath.of(directory).append("gbm").append(name)));
                }
            }
        }
    }
}
