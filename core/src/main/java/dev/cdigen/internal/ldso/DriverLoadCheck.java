package dev.cdigen.internal.ldso;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Job;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.elf.LibraryNames;
import dev.cdigen.internal.host.Elf;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.host.Resolved;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Checks that a program which opens the driver by name gets the host's libraries, with all their dependencies. */
record DriverLoadCheck(LdSo loader, CompatDriver compat, String location) {
    /** CUDA and NVML, which programs open by name. The rest of the driver is loaded by these or through manifests. */
    private static final List<String> ENTRY_POINTS = List.of("libcuda.so.1", "libnvidia-ml.so.1");

    private static final HostPath GLIBC_SHIM = HostPath.of("/lib/libgcompat.so.0");

    /** Returns the first problem of each entry point that the spec mounts. */
    static List<Finding> findings(LdSo loader, String location) throws IOException {
        List<Finding> findings = new ArrayList<>();
        CompatDriver compat = CompatDriver.of(loader);
        for (String name : ENTRY_POINTS) {
            Optional<HostPath> mounted = loader.view().findMounted(name);
            if (mounted.isPresent()) {
                new DriverLoadCheck(loader, compat, location)
                        .firstProblem(name, mounted.get())
                        .filter(problem -> findings.stream()
                                .noneMatch(earlier -> earlier.code().equals(problem.code())))
                        .ifPresent(findings::add);
            }
        }
        compat.note(location).ifPresent(findings::add);
        return findings;
    }

    private Optional<Finding> firstProblem(String name, HostPath mounted) throws IOException {
        for (LdSo.Request request : loader.load(name)) {
            Optional<Finding> problem = request.result().isPresent()
                    ? checkLoaded(request.name(), request.result().get())
                    : Optional.of(request.name().equals(name) ? missing(name, mounted) : missingDependency(request));
            if (problem.isPresent()) {
                return problem;
            }
        }
        if (loader.program().usesMusl()
                && loader.view().tree().findFile(GLIBC_SHIM).isEmpty()) {
            return Optional.of(Code.IMAGE_MUSL.at(
                    location,
                    "the loader finds " + name + ", but the image uses musl and the driver is built for glibc",
                    "use an image with glibc, or try a shim such as gcompat"));
        }
        return Optional.empty();
    }

    private Optional<Finding> checkLoaded(String name, LoadedFile found) throws IOException {
        if (found.elf().isEmpty()) {
            return Optional.of(Code.IMAGE_DRIVER_MISSING.at(
                    location, name + " is " + found.chain() + ", and that is no library", wrongFileFix(found)));
        }
        if (LibraryNames.isDriverOwn(name)
                && !found.source().fromHost()
                && !compat.provides(found)
                && loader.view().findMounted(name).isPresent()) {
            return Optional.of(Code.IMAGE_DRIVER_STALE.at(
                    location, name + " is not the host's but " + found.chain(), wrongFileFix(found)));
        }
        if (!LibraryNames.isDriverOwn(name) && found.source().fromHost() && isFromAnotherGlibc(found)) {
            return Optional.of(Code.LOADER_MIXED_LIBC.at(
                    location,
                    "the driver loads " + found.chain() + ", beside the image's libc; the two may not work together",
                    "write the spec again with " + Job.GENERATE.mention() + ", or drop the mount of that glibc"));
        }
        return Optional.empty();
    }

    private boolean isFromAnotherGlibc(LoadedFile part) throws IOException {
        Optional<LoadedFile> own = loader.find(SpecLinkCheck.LIBC);
        Optional<Resolved> sibling =
                loader.view().tree().findFile(part.real().parent().append(SpecLinkCheck.LIBC));
        return own.isPresent()
                && sibling.filter(libc -> loader.view().source(libc.path()).fromHost())
                        .isPresent()
                && !Arrays.equals(
                        loader.view().read(own.get().real()),
                        loader.view().read(sibling.get().path()));
    }

    private String wrongFileFix(LoadedFile found) {
        if (found.source().fromHost()) {
            return "reinstall the driver on the host";
        }
        String removal = "remove " + found.path() + " from the image";
        if (loader.searchPath().libraryPath().contains(found.path().parent())) {
            return removal + " or its directory from LD_LIBRARY_PATH, or " + ImageComparison.useLoader(Loader.ENV);
        }
        // The merge loader cannot help here, because a run path is searched before the cache.
        return found.route().startsWith(SearchPath.RUN_PATH)
                ? removal
                : removal + ", or " + ImageComparison.useLoader(Loader.MERGE);
    }

    private Finding missing(String name, HostPath mounted) throws IOException {
        Optional<Elf> elf = loader.view().elfAt(mounted);
        if (elf.isPresent() && !elf.get().fits(loader.program().elf())) {
            return Code.IMAGE_DRIVER_MISSING.at(
                    location,
                    mounted + " is built for another processor than the image's "
                            + loader.program().path(),
                    "use an image of the host's architecture");
        }
        boolean nix = loader.interpreter()
                .filter(found -> found.real().startsWith(HostPath.NIX_STORE))
                .isPresent();
        HostPath byName = mounted.parent().append(name);
        String manualFix =
                (loader.view().tree().findFile(byName).isPresent() ? "" : "also mount it at " + byName + " and ")
                        + "add " + mounted.parent() + " to the image's LD_LIBRARY_PATH";
        return Code.IMAGE_DRIVER_MISSING.at(
                location,
                name + " is not found: the spec mounts it at " + mounted + ", and the loader looks in "
                        + loader.searchPath().describe(),
                (nix ? ImageComparison.useLoader(Loader.ENV) : ImageComparison.OUR_SPEC) + ", or " + manualFix);
    }

    private Finding missingDependency(LdSo.Request request) {
        return Code.IMAGE_DRIVER_MISSING.at(
                location,
                request.requester().path() + " needs " + request.name() + ", which is not in its run path or in "
                        + loader.searchPath().describe(),
                LibraryNames.isDriverOwn(request.name())
                        ? ImageComparison.OUR_SPEC
                        : "install " + request.name() + " in the image");
    }
}
