package dev.cdigen.cli;

import picocli.AutoComplete;

/** The completion script that the archive ships. */
final class BashCompletion {
    private static final String WITH_EQUALS_SIGNS = """

            # readline makes = a word of its own, so --mode=w is passed on as --mode w.
            function _complete_cdi_with_equals() {
              local word words=()
              for word in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
                [[ $word == = ]] || words+=("$word")
              done
              [[ ${COMP_WORDS[COMP_CWORD]} == = ]] && words+=("")
              local COMP_WORDS=("${words[@]}") COMP_CWORD=$((${#words[@]} - 1))
              _complete_cdi
            }
            complete -F _complete_cdi_with_equals -o default cdi
            """;

    private BashCompletion() {}

    static String script() {
        return AutoComplete.bash("cdi", Commands.build("")) + WITH_EQUALS_SIGNS;
    }
}
