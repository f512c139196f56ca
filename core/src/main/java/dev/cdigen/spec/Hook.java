package dev.cdigen.spec;

import dev.cdigen.internal.spec.Rules;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A program that the runtime starts at one stage of the container's life. */
public final class Hook {
    private final String hookName;
    private final String path;
    private final List<String> args;
    private final List<String> env;
    private final OptionalLong timeout;

    private Hook(String hookName, String path, List<String> args, List<String> env, OptionalLong timeout) {
        this.hookName = Rules.requireHookName(hookName);
        this.path = Rules.requireNonEmpty("path", path);
        this.args = List.copyOf(args);
        this.env = List.copyOf(env);
        this.env.forEach(Rules::requireEnv);
        this.timeout = timeout;
    }

    /**
     * Returns a hook with no time limit.
     *
     * @param hookName the OCI stage, such as {@code createContainer}
     * @param args the whole argument vector, starting with the program's name
     * @param env entries of the form {@code NAME=value}
     * @throws IllegalArgumentException if the stage is unknown, the path is empty or an entry has no name
     */
    public static Hook of(String hookName, String path, List<String> args, List<String> env) {
        return new Hook(hookName, path, args, env, OptionalLong.empty());
    }

    /** Returns a copy that the runtime stops after so many seconds. */
    public Hook withTimeout(long seconds) {
        return new Hook(hookName, path, args, env, OptionalLong.of(seconds));
    }

    public String hookName() {
        return hookName;
    }

    public String path() {
        return path;
    }

    public List<String> args() {
        return args;
    }

    public List<String> env() {
        return env;
    }

    /** Returns the time limit in seconds. */
    public OptionalLong timeout() {
        return timeout;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Hook that
                && hookName.equals(that.hookName)
                && path.equals(that.path)
                && args.equals(that.args)
                && env.equals(that.env)
                && timeout.equals(that.timeout);
    }

    @Override
    public int hashCode() {
        return Objects.hash(hookName, path, args, env, timeout);
    }

    @Override
    public String toString() {
        return "Hook[hookName=" + hookName + ", path=" + path + ", args=" + args + ", env=" + env + ", timeout="
                + timeout + "]";
    }
}
