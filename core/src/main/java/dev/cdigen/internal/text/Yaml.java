package dev.cdigen.internal.text;

import java.io.StringWriter;
import java.util.function.IntConsumer;
import java.util.regex.Pattern;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.dataformat.yaml.YAMLFactory;
import tools.jackson.dataformat.yaml.YAMLWriteFeature;
import tools.jackson.dataformat.yaml.util.StringQuotingChecker;

/** YAML as Go programs read it: version 1.1's booleans and numbers, aliases and merges, and no repeated key. */
public final class Yaml {
    /** The same limit as SnakeYAML's own. */
    private static final int MAX_LENGTH = 3 << 20;
    /** SnakeYAML takes quadratic time over a long word. */
    private static final int MAX_LINE_LENGTH = 1 << 18;

    /** Line ends to YAML 1.1, and so to Go. */
    private static final Pattern OLD_LINE_END = Pattern.compile("[\\x85\\u2028\\u2029]");

    private static final Pattern BLOCK_SCALAR = Pattern.compile("(?m)[ \t][|>][-+0-9]{0,2}[ \t]*+(#|$)");
    private static final Pattern SEPARATING_TABS =
            Pattern.compile("(?m)^[ -]*+[\"']?[\\w./-]++[\"']?:[ \t]++|[\"'\\]}][ \t]++(?=$|#[^\"'\n]*+$)");

    private static final YAMLFactory FACTORY = YAMLFactory.builder()
            .disable(YAMLWriteFeature.SPLIT_LINES)
            .enable(YAMLWriteFeature.INDENT_ARRAYS_WITH_INDICATOR)
            .stringQuotingChecker(new Quoting())
            .build();

    private Yaml() {}

    /** Reads the first document, and gives {@code ignored} the line of whatever follows it. */
    public static Node parseFirst(String text, IntConsumer ignored) throws SyntaxException {
        requireModestSize(text);
        String source = withSpacesBetweenTokens(
                OLD_LINE_END.matcher(Text.withoutByteOrderMark(text)).replaceAll("\n"));
        return new YamlReader(source).read(ignored);
    }

    /** Returns any {@linkplain Json#writeValue value}. Strings are always quoted: Go would read a bare {@code 010} as 8. */
    static String write(Object document) {
        StringWriter text = new StringWriter();
        try (JsonGenerator yaml = FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
            Json.writeValue(yaml, document);
        }
        return Quoted.escape(text.toString(), Quoted::isUnprintable);
    }

    private static void requireModestSize(String text) throws SyntaxException {
        if (text.length() > MAX_LENGTH) {
            throw SyntaxException.overLimit(1, "more than " + MAX_LENGTH + " characters of YAML");
        }
        long shortLines =
                text.lines().takeWhile(line -> line.length() <= MAX_LINE_LENGTH).count();
        if (shortLines < text.lines().count()) {
            throw SyntaxException.overLimit(
                    (int) shortLines + 1, "a line of more than " + MAX_LINE_LENGTH + " characters");
        }
    }

    /** Go takes a tab after a key or a closing quote, and this parser does not. In a block scalar it is content. */
    private static String withSpacesBetweenTokens(String text) {
        if (text.indexOf('\t') < 0 || BLOCK_SCALAR.matcher(text).find()) {
            return text;
        }
        return SEPARATING_TABS.matcher(text).replaceAll(match -> match.group().replace('\t', ' '));
    }

    /** Jackson's own rule leaves some keys bare that Go reads as something else, such as {@code <<}. */
    private static final class Quoting extends StringQuotingChecker {
        private static final long serialVersionUID = 1;
        private static final Pattern WORD = Pattern.compile("[A-Za-z][\\w./-]*");

        @Override
        public boolean needToQuoteName(String name) {
            return !WORD.matcher(name).matches() || YamlScalars.kindOf(name) != Node.Kind.STRING;
        }

        @Override
        public boolean needToQuoteValue(String value) {
            return true;
        }
    }
}
