package dev.cdigen.internal.discover;

import dev.cdigen.finding.Code;
import dev.cdigen.internal.finding.Findings;
import dev.cdigen.internal.text.Text;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * Reads a Tegra list as people and spreadsheets save it. Every line is a row, a comment, a header or a finding.
 *
 * <p>The row types are those of NVIDIA's toolkit 1.20.0, in {@code internal/platform-support/tegra/csv}.
 */
final class CsvParser {

    private static final Set<String> HEADINGS =
            Set.of("type", "kind", "mounttype", "mount type", "mount_type", "entry type", "file type");
    private static final String SEPARATORS = ",;\t";
    private static final String QUOTES = "\"'";
    private static final int MAX_PATH = 4095;
    private static final int MAX_PROBLEMS = 100;

    private final String list;
    private final Findings findings;
    private final List<CsvRow> rows = new ArrayList<>();
    private int line;
    private int problems;

    private CsvParser(String list, Findings findings) {
        this.list = list;
        this.findings = findings;
    }

    static List<CsvRow> parse(String text, String list, Findings findings) {
        CsvParser parser = new CsvParser(list, findings);
        if (text.indexOf('\0') >= 0) {
            findings.add(Code.CSV_ROW_INVALID.at(
                    list + ":1",
                    "the file holds NUL bytes, as UTF-16 text or a workbook does",
                    "save it as CSV in UTF-8"));
            return List.of();
        }
        Iterator<String> lines = text.lines().iterator();
        while (lines.hasNext() && parser.problems < MAX_PROBLEMS) {
            parser.line++;
            // Joining two files that each start with a byte-order mark leaves one in the middle.
            parser.read(trim(Text.withoutByteOrderMark(lines.next())));
        }
        if (lines.hasNext()) {
            parser.reject(
                    "the rest is not read, after " + MAX_PROBLEMS + " bad rows", "check that this is a Tegra list");
        }
        return parser.rows;
    }

    private void read(String text) {
        String row = trimSeparators(text);
        if (row.isEmpty() || row.startsWith("#") || row.startsWith("\"#") || (line == 1 && row.startsWith("sep="))) {
            return;
        }
        int separator = indexOfAny(row, SEPARATORS);
        // A spreadsheet that takes the whole line for one cell quotes the whole line.
        if (separator > 0 && row.startsWith("\"") && row.indexOf('"', 1) == row.length() - 1) {
            read(row.substring(1, row.length() - 1));
            return;
        }
        String first = unquoted(trim(separator < 0 ? row : row.substring(0, separator)));
        String type = first.toLowerCase(Locale.ROOT);
        String rest = separator < 0 ? "" : trimSeparators(row.substring(separator + 1));
        if (CsvRow.TYPES.contains(type)) {
            path(rest).ifPresent(path -> rows.add(new CsvRow(type, path, list, line)));
        } else if (separator < 0) {
            reject(
                    '"' + shortened(row) + "\" has no comma between a type and a path",
                    "write it as \"lib, /usr/lib/libfoo.so\", or start the line with # if it is a comment");
        } else if (!isHeader(type, rest)) {
            if (isSlip(type)) {
                reject("unknown type \"" + shortened(first) + '"', "use dev, dir, lib or sym, and then the path");
            } else {
                rows.add(new CsvRow(type, unquoted(rest), list, line));
            }
        }
    }

    /** Returns whether a type is no plain word, or is a known one spelled out, cut short or mistyped by a letter. */
    private static boolean isSlip(String type) {
        return !type.matches("[a-z]{2,20}")
                || CsvRow.TYPES.stream().anyMatch(known -> type.startsWith(known) || type.matches(misspellings(known)));
    }

    /** Returns a pattern for three letters of which one is wrong, missing or added, or two are swapped. */
    private static String misspellings(String known) {
        return ".?BC|A.?C|AB.?|.ABC|A.BC|AB.C|BAC|ACB"
                .replace('A', known.charAt(0))
                .replace('B', known.charAt(1))
                .replace('C', known.charAt(2));
    }

    private boolean isHeader(String first, String rest) {
        String second = unquoted(rest).toLowerCase(Locale.ROOT);
        boolean namesAColumn = second.contains("path")
                || second.contains("name")
                || second.contains("file")
                || second.contains("location");
        return !rest.contains("/") && (HEADINGS.contains(first) || (rows.isEmpty() && namesAColumn));
    }

    private Optional<String> path(String cell) {
        String path = trimSeparators(withoutComment(cell));
        if (!cell.isEmpty() && QUOTES.indexOf(cell.charAt(0)) >= 0) {
            int close = closingQuote(cell);
            if (close < 0) {
                return reject("the quote before the path is never closed", "close it, or remove it");
            }
            String after = trimSeparators(cell.substring(close + 1));
            if (!after.isEmpty() && !after.startsWith("#")) {
                return reject(
                        '"' + shortened(after) + "\" follows the path", "a row has two cells; start a comment with #");
            }
            String quote = cell.substring(0, 1);
            path = trim(cell.substring(1, close).replace(quote + quote, quote));
        }
        if (path.isEmpty()) {
            return reject("the row has no path", "add one, or remove the row");
        }
        if (path.length() > MAX_PATH) {
            return reject("the path is longer than Linux allows", "check for a lost line break");
        }
        if (path.indexOf('\uFFFD') >= 0) {
            return reject("the path is not UTF-8", "save the file as UTF-8");
        }
        return Optional.of(path);
    }

    private static int closingQuote(String cell) {
        char quote = cell.charAt(0);
        int at = cell.indexOf(quote, 1);
        while (at >= 0 && at + 1 < cell.length() && cell.charAt(at + 1) == quote) {
            at = cell.indexOf(quote, at + 2);
        }
        return at;
    }

    /** Removes a trailing comment. A {@code #} inside a name is part of the name. */
    private static String withoutComment(String cell) {
        for (int at = cell.indexOf('#'); at >= 0; at = cell.indexOf('#', at + 1)) {
            if (at == 0 || isBlank(cell.charAt(at - 1)) || SEPARATORS.indexOf(cell.charAt(at - 1)) >= 0) {
                return cell.substring(0, at);
            }
        }
        return cell;
    }

    private Optional<String> reject(String problem, String fix) {
        problems++;
        findings.add(Code.CSV_ROW_INVALID.at(list + ":" + line, problem, fix));
        return Optional.empty();
    }

    private static String unquoted(String cell) {
        boolean quoted = cell.length() >= 2
                && QUOTES.indexOf(cell.charAt(0)) >= 0
                && cell.charAt(cell.length() - 1) == cell.charAt(0);
        return quoted ? trim(cell.substring(1, cell.length() - 1)) : cell;
    }

    /** Removes blanks and empty cells, bare or quoted, from both ends. */
    private static String trimSeparators(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isFiller(text.charAt(start))) {
            start++;
        }
        while (end > start) {
            if (isFiller(text.charAt(end - 1))) {
                end--;
            } else if (text.startsWith("\"\"", end - 2) && (end - 2 == start || isFiller(text.charAt(end - 3)))) {
                end -= 2;
            } else {
                break;
            }
        }
        return text.substring(start, end);
    }

    private static String trim(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isBlank(text.charAt(start))) {
            start++;
        }
        while (end > start && isBlank(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean isFiller(char c) {
        return isBlank(c) || SEPARATORS.indexOf(c) >= 0;
    }

    /** Matches white space, including the no-break and zero-width spaces pasted from web pages. */
    private static boolean isBlank(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\u200B';
    }

    private static int indexOfAny(String text, String characters) {
        for (int at = 0; at < text.length(); at++) {
            if (characters.indexOf(text.charAt(at)) >= 0) {
                return at;
            }
        }
        return -1;
    }

    private static String shortened(String text) {
        return text.length() <= 60 ? text : text.substring(0, 57) + "...";
    }
}
