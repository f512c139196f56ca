package dev.cdigen.linker;

import dev.cdigen.testing.FakeHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The image layouts of the live tests, in the order of the table in {@code docs/loaders.md}. Each has a real C library, the program {@code /probe}, and a library of its own
 * that an older one of the same name would replace if the order of search were disturbed.
 */
enum LiveImage {
    DEBIAN,
    DEBIAN_SPLIT_USR,
    UBI,
    UBI_NO_INCLUDE,
    CENTOS_7,
    ARCH,
    DISTROLESS,
    MUSL,
    STATIC,
    READ_ONLY("--read-only"),
    NON_ROOT("--user=1000:1000"),
    OWN_LIBRARY_PATH("--env=LD_LIBRARY_PATH=/srv/lib"),
    DANGLING_LIBCUDA,
    EMPTY_LIBCUDA,
    OLD_DRIVER,
    CACHED_STUB,
    NIX,
    NIX_DRIVER_RUNPATH,
    CUDA("--env=LD_LIBRARY_PATH=/usr/local/nvidia/lib:/usr/local/nvidia/lib64"),
    VLLM("--env=LD_LIBRARY_PATH=/usr/local/nvidia/lib:/usr/local/nvidia/lib64"),
    DEEPSTREAM,
    NEWER_COMPAT;

    static final String OWN = "libown.so.1";

    /** The file name of a compat driver that is newer than any host's. */
    static final String NEWER_LIBCUDA = "libcuda.so.610.10.01";

    private static final String COMPAT = "/usr/local/cuda-13/compat";
    private static final String LIBRARY_PATH = "--env=LD_LIBRARY_PATH=";
    private static final String TRIPLET = "/usr/lib/x86_64-linux-gnu";
    private static final String NIX_GLIBC = "/nix/store/iiii-glibc";
    private static final String EXECUTABLE = "rwxr-xr-x";

    private final String option;

    LiveImage() {
        this("--quiet");
    }

    LiveImage(String option) {
        this.option = option;
    }

    /** Returns the option of {@code podman run} that stands for the image's configuration; an idle one if it has none. */
    String option() {
        return option;
    }

    /** Returns what the image's programs open to get the driver. */
    String driver() {
        return this == DEEPSTREAM ? "/opt/deepstream/lib/libcuda.so" : "libcuda.so.1";
    }

    Image at(Path root) {
        return Image.at(root)
                .withProgram("/probe")
                .withLibraryPath(option.startsWith(LIBRARY_PATH) ? option.substring(LIBRARY_PATH.length()) : "");
    }

    void build(Path root, Workshop workshop) throws IOException {
        FakeHost image = FakeHost.in(Files.createDirectories(root)).directory("/etc");
        image.file("/probe", workshop.probe(), EXECUTABLE);
        Glibc.DEBIAN.installLdconfig(image);
        switch (this) {
            case UBI, UBI_NO_INCLUDE, CENTOS_7, ARCH -> redHat(image, workshop);
            case MUSL -> musl(image, workshop);
            case STATIC -> image.file("/probe", workshop.muslProbe("-static"), EXECUTABLE);
            case NIX, NIX_DRIVER_RUNPATH -> nix(image, workshop);
            default -> debian(image, workshop);
        }
    }

    private void debian(FakeHost image, Workshop workshop) throws IOException {
        String system = this == DEBIAN_SPLIT_USR || this == DISTROLESS ? "/lib/x86_64-linux-gnu" : TRIPLET;
        Glibc.DEBIAN.install(image, system);
        if (system.equals(TRIPLET)) {
            image.link("/lib", "usr/lib").directory("/usr/lib64").link("/lib64", "usr/lib64");
        }
        image.link("/lib64/" + Glibc.LOADER, ".." + system.replace("/usr", "") + "/" + Glibc.LOADER)
                .file("/etc/debian_version", "12\n");
        add(image, workshop, TRIPLET + "/" + OWN, OWN);
        if (this == DISTROLESS) {
            return;
        }
        add(image, workshop, "/opt/app/lib/" + OWN, OWN);
        add(image, workshop, TRIPLET + "/libGLX_mesa.so.0.0.0", "libGLX_mesa.so.0");
        image.link(TRIPLET + "/libGLX_mesa.so.0", "libGLX_mesa.so.0.0.0")
                .link(TRIPLET + "/libGLX_indirect.so.0", "libGLX_mesa.so.0")
                .file("/etc/ld.so.conf", "include /etc/ld.so.conf.d/*.conf\n")
                .file("/etc/ld.so.conf.d/app.conf", "/opt/app/lib\n")
                .file("/etc/ld.so.conf.d/x86_64-linux-gnu.conf", "/lib/x86_64-linux-gnu\n" + TRIPLET + "\n");
        switch (this) {
            case OWN_LIBRARY_PATH -> add(image, workshop, "/srv/lib/" + OWN, OWN);
            case OLD_DRIVER -> add(image, workshop, TRIPLET + "/libcuda.so.470.57", "libcuda.so.1");
            case CACHED_STUB -> add(image, workshop, "/opt/app/lib/libcuda.so.1", "libcuda.so.1");
            case CUDA, VLLM -> compat(image, workshop, "libcuda.so.535.54.03", "12.0");
            case NEWER_COMPAT -> compat(image, workshop, NEWER_LIBCUDA, "13.2");
            case DEEPSTREAM -> image.link(driver(), TRIPLET + "/libcuda.so.1");
            default -> {}
        }
        Glibc.DEBIAN.cache(image);
        switch (this) {
            case DANGLING_LIBCUDA -> image.link(TRIPLET + "/libcuda.so.1", "libcuda.so.470.57");
            case EMPTY_LIBCUDA -> image.file(TRIPLET + "/libcuda.so.1", "");
            default -> {}
        }
    }

    private void compat(FakeHost image, Workshop workshop, String libcuda, String cudaVersion) throws IOException {
        image.file(COMPAT + "_orin/libcuda.so.1.1", workshop.orinCompat(cudaVersion, "Orin's " + libcuda), EXECUTABLE)
                .link(COMPAT + "_orin/libcuda.so.1", "libcuda.so.1.1");
        add(image, workshop, COMPAT + "/" + libcuda, "libcuda.so.1");
        image.link(COMPAT + "/libcuda.so.1", libcuda)
                .link("/etc/alternatives/cuda", "/usr/local/cuda-13")
                .link("/usr/local/cuda", "/etc/alternatives/cuda")
                .file("/etc/ld.so.conf.d/nvidia.conf", "/usr/local/nvidia/lib\n/usr/local/nvidia/lib64\n");
        if (this == VLLM) {
            image.file("/etc/ld.so.conf.d/00-cuda-compat.conf", COMPAT + "\n");
        }
    }

    private void redHat(FakeHost image, Workshop workshop) throws IOException {
        Glibc glibc = this == CENTOS_7 ? Glibc.CENTOS_7 : Glibc.RED_HAT_9;
        image.directory("/usr/lib").link("/lib", "usr/lib");
        if (this == ARCH) {
            image.link("/usr/lib64", "lib").link("/lib64", "usr/lib");
        } else {
            image.directory("/usr/lib64").link("/lib64", "usr/lib64");
        }
        glibc.install(image, "/usr/lib64");
        glibc.installLdconfig(image);
        add(image, workshop, "/usr/lib64/" + OWN, OWN);
        add(image, workshop, "/opt/app/lib/" + OWN, OWN);
        image.file("/etc/ld.so.conf.d/app.conf", "/opt/app/lib\n")
                .file("/etc/ld.so.conf", this == UBI_NO_INCLUDE ? "/opt/app/lib\n" : "include ld.so.conf.d/*.conf\n");
        glibc.cache(image);
    }

    private static void musl(FakeHost image, Workshop workshop) throws IOException {
        String loader = "/lib/ld-musl-x86_64.so.1";
        image.file(loader, Files.readAllBytes(Path.of(loader)), EXECUTABLE)
                .file("/probe", workshop.muslProbe(), EXECUTABLE)
                .file("/etc/alpine-release", "3.20\n");
        add(image, workshop, "/usr/local/lib/" + OWN, OWN);
    }

    private void nix(FakeHost image, Workshop workshop) throws IOException {
        String runpath = (this == NIX_DRIVER_RUNPATH ? "/run/opengl-driver/lib:" : "") + "/nix/store/aaaa-app/lib";
        Glibc.installAsNix(image, NIX_GLIBC);
        image.link(Glibc.NIX_CACHE, NIX_GLIBC + "/etc/ld.so.cache");
        add(image, workshop, "/nix/store/aaaa-app/lib/" + OWN, OWN);
        image.file(
                "/probe",
                workshop.probe(
                        "-Wl,--dynamic-linker=" + NIX_GLIBC + "/lib/" + Glibc.LOADER,
                        "-Wl,--enable-new-dtags,-rpath," + runpath),
                EXECUTABLE);
    }

    private static void add(FakeHost image, Workshop workshop, String path, String soname) throws IOException {
        image.file(path, workshop.library(soname, "driver", "the image's " + path), EXECUTABLE);
    }
}
