package dev.cdigen.internal.generate;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.discover.DriverFile;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.ContainerPath;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.spec.Hook;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Builds calls of {@code create-symlinks} and {@code update-ldcache}, as in NVIDIA's toolkit 1.20.0
 * ({@code internal/discover/hooks.go}). It uses no other hook, because older releases abort on one that they do not
 * know.
 */
final class NvidiaHooks {
    private static final String DEFAULT_PROGRAM = "/usr/bin/nvidia-cdi-hook";

    /** The hook's environment. Without one it could inherit the image's. */
    private static final List<String> ENV = List.of("NVIDIA_CTK_DEBUG=false");

    private final String program;
    private final Optional<String> ldconfig;
    private final Findings findings;

    NvidiaHooks(Inventory inventory, GenerateOptions options, Findings findings) {
        Optional<String> known =
                options.hookPath().or(() -> inventory.hookProgram().map(HostPath::toString));
        this.program = known.orElse(DEFAULT_PROGRAM);
        this.ldconfig = options.ldconfigPath();
        this.findings = findings;
        if (known.isEmpty()) {
            findings.add(Code.HOOK_NOT_FOUND.at(
                    program,
                    "the hooks run this program, which the host does not have yet",
                    "install NVIDIA's container toolkit before starting a container, or give "
                            + Option.HOOK_PATH.mention()));
        }
    }

    Optional<Hook> createSymlinks(List<DriverFile> links) {
        List<String> arguments = new ArrayList<>();
        for (DriverFile link : links) {
            String target = link.linkTarget();
            String argument = target + "::" + link.path();
            if (argument.indexOf("::") != argument.lastIndexOf("::") || isSplitOrTrimmed(argument)) {
                refuse(
                        link.origin(),
                        "the link " + link.path() + " to " + target,
                        "it splits at commas and at ::, and trims blanks");
            }
            Collections.addAll(arguments, "--link", argument);
        }
        return links.isEmpty() ? Optional.empty() : Optional.of(hook("create-symlinks", arguments));
    }

    Hook updateLdcache(List<ContainerPath> folders) {
        List<String> arguments = new ArrayList<>();
        ldconfig.ifPresent(path -> Collections.addAll(arguments, "--ldconfig-path", path));
        for (ContainerPath folder : folders) {
            String argument = folder.toString();
            // Each folder becomes a line of ld.so.conf, where these characters are syntax.
            if (isSplitOrTrimmed(argument) || argument.chars().anyMatch(c -> "#=\n\r".indexOf(c) >= 0)) {
                refuse(argument, "this directory", "a comma, #, = or line break ends its name, and blanks are trimmed");
            }
            Collections.addAll(arguments, "--folder", argument);
        }
        return hook("update-ldcache", arguments);
    }

    private static boolean isSplitOrTrimmed(String argument) {
        return argument.contains(",") || !argument.strip().equals(argument);
    }

    private void refuse(String origin, String what, String why) {
        findings.add(Code.HOOK_ARGUMENT.at(
                origin,
                "NVIDIA's hook cannot be given " + what + ": " + why,
                "rename it, or use " + Option.LOADER.with(Loader.MOUNTS)));
    }

    private Hook hook(String name, List<String> arguments) {
        String file = HostPath.of(program).name();
        List<String> args =
                new ArrayList<>(file.equals("nvidia-ctk") ? List.of(file, "hook", name) : List.of(file, name));
        args.addAll(arguments);
        return Hook.of("createContainer", program, args, ENV);
    }
}
