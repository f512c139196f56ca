package dev.cdigen.internal.host;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A normalised, absolute Linux path on some machine other than, perhaps, this one. The type says which machine.
 *
 * @param <P> the subclass
 */
public abstract sealed class AbsolutePath<P extends AbsolutePath<P>> implements Comparable<P>
        permits HostPath, ContainerPath {
    private final String text;

    // Both follow from the text, and are kept because every file is asked for them many times. A race only repeats
    // work.
    private @Nullable String name;
    private @Nullable P parent;

    AbsolutePath(String normalised) {
        this.text = normalised;
    }

    abstract P create(String normalised);

    abstract P self();

    /** Drops {@code .}, {@code ..} and extra slashes, by the text alone. */
    static String normalise(String path) {
        if (!path.startsWith("/")) {
            throw new IllegalArgumentException("not an absolute path: \"" + path + '"');
        }
        if (!path.contains("//") && !path.contains("/.") && !path.endsWith("/")) {
            return path;
        }
        Deque<String> kept = new ArrayDeque<>();
        for (String name : names(path)) {
            if (name.equals("..")) {
                kept.pollLast();
            } else {
                kept.addLast(name);
            }
        }
        return "/" + String.join("/", kept);
    }

    /** Splits any path at its slashes, dropping empty names and {@code .}. */
    public static List<String> names(String path) {
        List<String> names = new ArrayList<>();
        for (String name : path.split("/", -1)) {
            if (!name.isEmpty() && !name.equals(".")) {
                names.add(name);
            }
        }
        return names;
    }

    public boolean isRoot() {
        return text.length() == 1;
    }

    /** Returns the last name, which is empty for the root. */
    public String name() {
        if (name == null) {
            name = text.substring(text.lastIndexOf('/') + 1);
        }
        return name;
    }

    /** Returns the directory above; the root is its own parent. */
    public P parent() {
        if (parent == null) {
            parent = create(text.substring(0, Math.max(1, text.length() - name().length() - 1)));
        }
        return parent;
    }

    /** Appends {@code path}, even if it is absolute. */
    public P append(String path) {
        boolean oneName = !path.isEmpty() && path.charAt(0) != '.' && path.indexOf('/') < 0;
        if (!oneName) {
            return create(normalise(isRoot() && path.startsWith("/") ? path : join(path)));
        }
        P child = create(join(path));
        AbsolutePath<P> known = child;
        known.name = path;
        known.parent = self();
        return child;
    }

    private String join(String path) {
        return (isRoot() || path.startsWith("/") ? text : text.concat("/")).concat(path);
    }

    /** Appends {@code path} if it is relative, and returns it alone if it is absolute. */
    public P resolve(String path) {
        return path.startsWith("/") ? create(normalise(path)) : append(path);
    }

    /** Returns whether this is {@code ancestor} or lies below it. */
    public boolean startsWith(P ancestor) {
        String prefix = ancestor.toString();
        return ancestor.isRoot()
                || (text.startsWith(prefix)
                        && (text.length() == prefix.length() || text.charAt(prefix.length()) == '/'));
    }

    /** Returns this path as it reads when {@code ancestor} is the root. */
    public String below(P ancestor) {
        if (!startsWith(ancestor)) {
            throw new IllegalArgumentException(text + " is not below " + ancestor);
        }
        String rest =
                ancestor.isRoot() ? text : text.substring(ancestor.toString().length());
        return rest.isEmpty() ? "/" : rest;
    }

    @Override
    public int compareTo(P other) {
        return text.compareTo(other.toString());
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof AbsolutePath<?> path && path.getClass() == getClass() && path.text.equals(text);
    }

    @Override
    public final int hashCode() {
        return text.hashCode();
    }

    @Override
    public final String toString() {
        return text;
    }
}
