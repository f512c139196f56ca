package dev.cdigen.internal.generate;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.generate.GenerateOptions;
import dev.cdigen.generate.Loader;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.spec.Rules;
import java.util.Optional;

/** Checks the options that do not depend on the host, before it is read or waited for. */
final class OptionChecks {
    private static final String NAME_RULE =
            "start with a letter, end with a letter or digit, and use only those, _, - and . between";

    private OptionChecks() {}

    static void require(GenerateOptions options) {
        Findings findings = new Findings();
        if (!Rules.isVendorOrClass(options.vendor())) {
            findings.add(Code.OPTION_INVALID.at(
                    Option.VENDOR, '"' + options.vendor() + "\" is not a CDI vendor", NAME_RULE));
        }
        if (!Rules.isVendorOrClass(options.deviceClass())) {
            findings.add(Code.OPTION_INVALID.at(
                    Option.DEVICE_CLASS, '"' + options.deviceClass() + "\" is not a CDI class", NAME_RULE));
        }
        for (String entry : options.env()) {
            if (entry.indexOf('=') < 1) {
                findings.add(Code.OPTION_INVALID.at(
                        Option.ENV, '"' + entry + "\" has no name and value", "write NAME=value"));
            }
        }
        requireAbsolute(Option.HOOK_PATH, options.hookPath(), findings);
        requireAbsolute(Option.LDCONFIG_PATH, options.ldconfigPath(), findings);
        requireAbsolute(Option.PREPARED_DIRECTORY, options.preparedDirectory(), findings);
        findings.requireNoErrors();
    }

    /** Notes the options that the chosen loader has no use for. */
    static void reportUnused(GenerateOptions options, Findings findings) {
        if (options.loader() != Loader.HOOKS
                && (options.hookPath().isPresent() || options.ldconfigPath().isPresent())) {
            findings.add(Code.OPTION_UNUSED.at(
                    Option.LOADER,
                    "this loader runs no hook of NVIDIA's, so " + Option.HOOK_PATH.mention() + " and "
                            + Option.LDCONFIG_PATH.mention() + " do nothing",
                    "leave them out, or give " + Option.LOADER.with(Loader.HOOKS)));
        }
    }

    private static void requireAbsolute(Option option, Optional<String> path, Findings findings) {
        if (path.isPresent() && !path.get().startsWith("/")) {
            findings.add(Code.OPTION_INVALID.at(
                    option,
                    '"' + path.get() + "\" is not an absolute path",
                    "a runtime searches no PATH, so write the whole path"));
        }
    }
}
