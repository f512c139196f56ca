package dev.cdigen.internal.containerd;

import dev.cdigen.finding.Code;
import dev.cdigen.finding.Option;
import dev.cdigen.internal.host.HostPath;
import dev.cdigen.internal.text.Entry;
import dev.cdigen.internal.text.KeyPaths;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A file of our own beside the root config, which the root imports. */
record DropIn(HostPath path) {
    /** Returns the tree in which the file exists, as the root may import it by name already. */
    ConfigTree created(ConfigTree tree) throws IOException {
        if (tree.realPath(path).equals(tree.realPath(tree.root()))
                || path.equals(tree.journal().path())
                || path.toString().contains("*")) {
            throw Code.OPTION_INVALID.refusal(
                    Option.DROP_IN,
                    path + " cannot be imported by " + tree.root(),
                    "name another file, without * in its path; to edit the config itself, drop the option");
        }
        return tree.text(path).isPresent() ? tree : tree.with(path, Optional.of(""));
    }

    /** Returns the tree in which the file has the root's version, and every one of the releases loads it. */
    ConfigTree imported(ConfigTree tree, List<Release> releases) throws IOException {
        ConfigFile root = tree.file(tree.root());
        ConfigTree result = tree;
        if (root.version() != 0 && tree.file(path).version() == 0) {
            result = result.with(tree.file(path).withVersion(root.version()));
        }
        for (Release release : releases) {
            if (!result.loads(release, path)) {
                // Import it by name, since a pattern would also load every other file in the directory.
                List<String> imports = KeyPaths.join(root.strings(Keys.IMPORTS), List.of(path.toString()));
                return result.with(root.withImports(imports));
            }
        }
        return result;
    }

    /** Returns the CRI settings that the file holds. */
    Map<List<String>, Entry> settings(ConfigTree tree) throws IOException {
        return CriMerge.table(tree.file(path), Keys.criPlugin(tree.version()), Release.V2_3);
    }

    /** Returns the file, unless a CRI table in it would replace another file's, or be replaced by one. */
    ConfigFile file(ConfigTree tree, List<Release> releases) throws IOException {
        String plugin = Keys.criPlugin(tree.version());
        for (Release release : releases) {
            for (ConfigFile other : tree.load(release)) {
                if (release.isV1()
                        && other.hasPlugin(plugin)
                        && !tree.realPath(other.path()).equals(tree.realPath(path))) {
                    throw Code.CONTAINERD_EDIT_REFUSED.refusal(
                            other.locate(Keys.plugin(plugin)),
                            "containerd 1.x reads one file's CRI table only, so this one and a drop-in's cannot both count",
                            "drop " + Option.DROP_IN.mention() + " to edit in place; on 2.x, name the release with "
                                    + Option.CONTAINERD_RELEASE.mention());
                }
            }
        }
        return tree.file(path);
    }
}
