package dev.cdigen.internal.bundle;

import dev.cdigen.change.FileChange;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.discover.Discovery;
import dev.cdigen.internal.discover.DriverLibrary;
import dev.cdigen.internal.discover.Inventory;
import dev.cdigen.internal.edit.StreamedReplacement;
import dev.cdigen.internal.edit.Transaction;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.host.Machine;
import dev.cdigen.internal.host.Tree;
import dev.cdigen.internal.text.Text;
import dev.cdigen.spec.Spec;
import dev.cdigen.spec.SpecFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The entries of a node bundle, and what was noticed while collecting them. */
public record Bundle(List<Member> members, List<Finding> findings, Optional<Path> spec) {
    /** Finds what to pack, and adds the caller's own {@code extras}. No file of the driver is read yet. */
    public static Bundle collect(Machine machine, BundleRequest request, List<Member> extras) throws IOException {
        if (machine.isSnapshot()) {
            throw Code.UNSUPPORTED.refusal(
                    Option.SNAPSHOT,
                    "a snapshot records the driver's file names, and a bundle needs their contents",
                    "run this on the host, or with " + Option.ROOT.mention() + " on a copy of its files");
        }
        Findings findings = new Findings();
        Inventory inventory = Discovery.run(machine, request.discovery());
        findings.addAll(inventory.findings());

        Packer packer = new Packer(new Tree(machine), findings);
        packer.addDriver(inventory);
        packer.addLists(inventory.lists(), request.discovery().driverRoot());
        Map<String, String> listTexts = request.discovery().csvTexts();
        listTexts.forEach(packer::addList);
        Toolkit toolkit = new Toolkit(packer, findings);
        if (request.toolkit()) {
            toolkit.addPrograms(inventory.triplet());
        }
        Optional<BundledSpec> bundled = specOf(request, packer, findings);
        Optional<Spec> spec = Optional.empty();
        if (bundled.isPresent()) {
            spec = Optional.of(bundled.get().add(!inventory.lists().isEmpty() || !listTexts.isEmpty()));
            if (!request.toolkit() && inventory.library(DriverLibrary.LIBCUDA).isPresent()) {
                bundled.get().addRuntime(inventory.triplet(), machine);
            }
        }
        if (request.toolkit() || request.specFile().isPresent()) {
            toolkit.addConfig(spec);
        }
        extras.forEach(packer.layout()::add);
        List<Member> members = packer.layout().members();
        findings.requireNoErrors();
        return new Bundle(members, findings.toList(), request.specFile());
    }

    private static Optional<BundledSpec> specOf(BundleRequest request, Packer packer, Findings findings)
            throws IOException {
        Path file = request.specFile().orElse(Path.of("nvidia.json"));
        Optional<String> text = request.specFile().isPresent()
                ? Optional.of(Text.read(file))
                : request.generatedSpec().map(spec -> spec.text(SpecFormat.JSON));
        return text.map(content -> new BundledSpec(packer, file, content, findings));
    }

    /** Plans to write the archive, which is streamed. It gets mode 0600 if an entry is not readable by all. */
    public FileChange planWrite(Path file) throws IOException {
        requireNotPacked(file);
        try {
            return Transaction.of(StreamedReplacement.plan(
                    file, new Archive(members), members.stream().anyMatch(Member::isPrivate)));
        } catch (NoClassDefFoundError absent) {
            throw Code.UNSUPPORTED.refusal(
                    file,
                    "writing a bundle needs a tar library that is an optional dependency, and it is absent",
                    "add org.apache.commons:commons-compress; on the module path, also --add-modules"
                            + " org.apache.commons.compress");
        }
    }

    private void requireNotPacked(Path file) throws IOException {
        if (spec.isPresent() && Files.exists(file) && Files.isSameFile(file, spec.get())) {
            throw Code.BUNDLE_CONFLICT.refusal(
                    file, "the bundle would replace the spec that it holds", "write it to another file");
        }
        for (Member member : members) {
            if (member.content() instanceof Member.Copy copy
                    && Files.exists(file)
                    && Files.isSameFile(file, copy.local())) {
                throw Code.BUNDLE_CONFLICT.refusal(
                        file, "the bundle would hold itself, as " + member.path(), "write it to another directory");
            }
        }
    }
}
