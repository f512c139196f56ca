package dev.cdigen.kubernetes;

import dev.cdigen.change.FileChange;
import dev.cdigen.finding.CdiException;
import dev.cdigen.finding.Code;
import dev.cdigen.finding.Finding;
import dev.cdigen.finding.Option;
import dev.cdigen.host.Host;
import dev.cdigen.internal.discover.Discovery;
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
import java.util.Optional;

/**
 * The files that a kind node lacks for a GPU, as a tar archive to extract at the node's root.
 *
 * <pre>{@code
 * BundleOptions options = BundleOptions.of(DiscoverOptions.defaults()).withToolkit(true);
 * NodeBundle.collect(Host.local(), options).planWrite(Path.of("driver.tar")).apply();
 * }</pre>
 *
 * <p>Writing it needs the optional dependency {@code org.apache.commons:commons-compress}.
 */
public final class NodeBundle {
    private final List<Member> members;
    private final List<Finding> findings;

    private final Optional<Path> spec;

    private NodeBundle(List<Member> members, List<Finding> findings, Optional<Path> spec) {
        this.spec = spec;
        this.members = members;
        this.findings = findings;
    }

    /**
     * Finds what to pack. The driver's files are not read until the bundle is planned and written.
     *
     * @throws CdiException if {@code host} is a snapshot, or lacks the driver, the toolkit or a file of the spec
     */
    public static NodeBundle collect(Host host, BundleOptions options) throws IOException {
        Machine machine = Machine.of(host);
        if (machine.isSnapshot()) {
            throw Code.UNSUPPORTED.refusal(
                    Option.SNAPSHOT,
                    "a snapshot records the driver's file names, and a bundle needs their contents",
                    "run this on the host, or with " + Option.ROOT + " on a copy of its files");
        }
        Findings findings = new Findings();
        Inventory inventory = Discovery.run(host, options.discovery());
        findings.addAll(inventory.findings());

        Packer packer = new Packer(new Tree(machine), findings);
        packer.addDriver(inventory);
        packer.addLists(inventory.lists(), options.discovery().driverRoot());
        Toolkit toolkit = new Toolkit(packer, findings);
        if (options.toolkit()) {
            toolkit.addPrograms(inventory.triplet());
        }
        Optional<Spec> spec =
                addSpec(options, packer, findings, !inventory.lists().isEmpty());
        if (options.toolkit() || options.specFile().isPresent()) {
            toolkit.addConfig(spec);
        }
        for (BundleOptions.Extra extra : options.extras()) {
            packer.layout().add(extra.member());
        }
        List<Member> members = packer.layout().members();
        findings.requireNoErrors();
        return new NodeBundle(members, findings.toList(), options.specFile());
    }

    private static Optional<Spec> addSpec(BundleOptions options, Packer packer, Findings findings, boolean jetson)
            throws IOException {
        Path file = options.specFile().orElse(Path.of("nvidia.json"));
        Optional<String> text = options.specFile().isPresent()
                ? Optional.of(Text.read(file))
                : options.generatedSpec().map(spec -> spec.text(SpecFormat.JSON));
        return text.isEmpty()
                ? Optional.empty()
                : Optional.of(new BundledSpec(packer, file, text.get(), findings).add(jetson));
    }

    /** Returns the warnings and notes. There is no error among them. */
    public List<Finding> findings() {
        return findings;
    }

    /**
     * Plans to write the archive to {@code file}. It is never held in memory, and its diff is one of entries. If it
     * holds a file that not everyone may read, it gets mode 0600.
     *
     * @throws CdiException if {@code file} is no regular file or is itself packed, or the tar library is absent
     */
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
