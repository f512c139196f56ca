package dev.cdigen.internal.ldso;

import dev.cdigen.spec.Hook;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * A hook read as a call of {@code nvidia-cdi-hook COMMAND} or {@code nvidia-ctk hook COMMAND}.
 *
 * <p>The flags are those of NVIDIA's toolkit 1.20.0, in {@code cmd/nvidia-cdi-hook}.
 */
public record NvidiaHookCall(Hook hook) {
    boolean createsLinks() {
        return calls("create-symlinks");
    }

    public boolean updatesCache() {
        return calls("update-ldcache");
    }

    /** Returns the program that the cache hook is told to run. Its older spelling has an {@code @} in front. */
    public Optional<String> ldconfig() {
        return values("ldconfig-path").stream().findFirst().map(path -> path.replaceFirst("^@", ""));
    }

    private boolean calls(String command) {
        return hook.args().contains(command);
    }

    /** Returns the values of an option, in any spelling that the hook's parser takes. */
    public List<String> values(String option) {
        List<String> values = new ArrayList<>();
        Iterator<String> args = hook.args().iterator();
        while (args.hasNext()) {
            String[] parts = args.next().split("=", 2);
            boolean named = parts[0].equals("--" + option) || parts[0].equals("-" + option);
            if (named && (parts.length == 2 || args.hasNext())) {
                Collections.addAll(values, (parts.length == 2 ? parts[1] : args.next()).split(",", -1));
            }
        }
        values.removeIf(String::isEmpty);
        return values;
    }
}
