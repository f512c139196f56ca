package dev.cdigen.generate.internal;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.internal.Findings;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.spec.internal.Names;
import java.util.Optional;

/** Checks the options that do not depend on the host, before it is read or waited for. */
public final class OptionChecks {
    private static final String NAME_RULE =
            "start with a letter, end with a letter or digit, and use only those, _, - and . between";

    private OptionChecks() {}

    public static void require(GenerateOptions options) {
        Findings findings = new Findings();
        if (!Names.isVendor(options.vendor())) {
            findings.add(
                    Code.OPTION_INVALID.at("--vendor", '"' + options.vendor() + "\" is not a CDI vendor", NAME_RULE));
        }
        if (!Names.isClass(options.deviceClass())) {
            findings.add(Code.OPTION_INVALID.at(
                    "--class", '"' + options.deviceClass() + "\" is not a CDI class", NAME_RULE));
        }
        for (String entry : options.env()) {
            if (entry.indexOf('=') < 1) {
                findings.add(
                        Code.OPTION_INVALID.at("--env", '"' + entry + "\" has no name and value", "write NAME=value"));
            }
        }
        requireAbsolute("--nvidia-cdi-hook-path", options.hookPath(), findings);
        requireAbsolute("--ldconfig-path", options.ldconfigPath(), findings);
        findings.requireNoErrors();
    }

    private static void requireAbsolute(String option, Optional<String> path, Findings findings) {
        if (path.isPresent() && !path.get().startsWith("/")) {
            findings.add(Code.OPTION_INVALID.at(
                    option,
                    '"' + path.get() + "\" is not an absolute path",
                    "a runtime searches no PATH, so write the whole path"));
        }
    }
}
