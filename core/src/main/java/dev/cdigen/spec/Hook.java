package dev.cdigen.spec;

import dev.cdigen.internal.spec.Rules;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;

/** A program that the runtime starts at one stage of the container's life. */
public final class Hook extends Value {
    private final String hookName;
    private final String path;
    private final List<String> args;
    private final List<String> env;
    private final OptionalLong timeout;

    private Hook(String hookName, String path, List<String> args, List<String> env, OptionalLong timeout) {
        super("hookName path args env timeout");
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
    List<?> fields() {
        return Arrays.asList(hookName, path, args, env, timeout);
    }
}
