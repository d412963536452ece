package dev.stowaway.simulator.trace;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * What a C++ file says and its binary does not: where its {@code catch} clauses stand, and which
 * functions are {@code noexcept}. It matches braces and expands no macro.
 */
final class SourceText {
  private static final Pattern NOT_CODE =
      Pattern.compile(
          """
          //[^\\n]*+ | /\\*.*?(?:\\*/|\\z) | ^[ \\t]*+\\#[^\\n]*+
          | R"([^(\\s]{0,16})\\(.*?(?:\\)\\1"|\\z) | "(?:[^"\\\\\\n]++|\\\\.)*+"?
          | (?<![0-9])'(?:[^'\\\\\\n]|\\\\.){1,8}'
          """
              .replace("[ ", "[\\ "),
          Pattern.COMMENTS | Pattern.DOTALL | Pattern.MULTILINE);
  private static final Pattern TRY = Pattern.compile("(?s).*\\btry(\\s*:.*)?");
  private static final Pattern CATCH = Pattern.compile("(?s)catch\\s*\\((.*)\\)");
  private static final Pattern STATEMENT =
      Pattern.compile("(?s)|.*(:|\\b(else|do|try))|(else|if|for|while|switch|catch)\\b[^\\[]*");
  private static final Pattern NOEXCEPT =
      Pattern.compile("\\bnoexcept\\b(\\s*\\(\\s*false\\s*\\))?|\\bthrow\\s*\\(\\s*\\)");

  /** What stands before a lambda's body. A bracket after a name or a bracket is a subscript. */
  private static final Pattern LAMBDA =
      Pattern.compile(
          "(?s)(?:(?<![\\w\\])])|(?<=return))\\[[^\\[\\]]*+]\\s*+(?:\\(.*\\)[\\w\\s]*+(?:->[^()]*+)?)?$");

  private static final int MAX_HEAD = 2000;

  /** A {@code catch}, with the text between its parentheses. */
  record Clause(int tryLine, int line, String declaration) {}

  /** A pair of braces, by their offsets. A {@code try} block has clauses. */
  private static final class Block {
    final int open;

    /** False for a function, lambda, class or initializer. */
    final boolean isStatement;

    boolean isLambda;

    final List<Clause> clauses = new ArrayList<>(0);
    int close = Integer.MAX_VALUE;

    Block(int open, boolean isStatement) {
      this.open = open;
      this.isStatement = isStatement;
    }

    boolean holds(Span span) {
      return open < span.from() && span.to() <= close;
    }
  }

  private record Span(int from, int to) {}

  private final String code;
  private final int[] lineStarts;
  private final List<Block> blocks = new ArrayList<>();

  SourceText(List<String> lines) {
    code =
        NOT_CODE
            .matcher(String.join("\n", lines) + "\n")
            .replaceAll(found -> found.group().replaceAll("[^\n]", " "));
    lineStarts =
        IntStream.rangeClosed(0, code.length())
            .filter(at -> at == 0 || code.charAt(at - 1) == '\n')
            .toArray();
    findBlocks();
  }

  private void findBlocks() {
    Deque<Block> open = new ArrayDeque<>();
    Deque<Boolean> inParentheses = new ArrayDeque<>(List.of(false));
    Map<Block, Block> tryOf = new HashMap<>();
    Block lastTry = null;
    int start = 0;
    for (int at = 0; at < code.length(); at++) {
      char next = code.charAt(at);
      if (next == '(' || next == '{') {
        inParentheses.push(next == '(');
      } else if ((next == ')' || next == '}') && inParentheses.size() > 1) {
        inParentheses.pop();
      }
      if (next == '{') {
        String head = code.substring(Math.max(start, at - MAX_HEAD), at).stripLeading();
        Block block = new Block(at, STATEMENT.matcher(head.strip()).matches());
        block.isLambda = !block.isStatement && LAMBDA.matcher(head).find();
        Matcher clause = CATCH.matcher(head.strip());
        if (lastTry != null && clause.matches()) {
          lastTry.clauses.add(
              new Clause(
                  lineOf(lastTry.open), lineOf(at - head.length()), clause.group(1).strip()));
          tryOf.put(block, lastTry);
        } else if (TRY.matcher(head.strip()).matches()) {
          tryOf.put(block, block);
        }
        blocks.add(block);
        open.push(block);
      } else if (next == '}' && !open.isEmpty()) {
        open.element().close = at;
        lastTry = tryOf.get(open.pop());
      }
      if (next == '{' || next == '}' || (next == ';' && !inParentheses.element())) {
        start = at + 1;
      }
    }
  }

  /**
   * The clauses that may guard a call of {@code callee} on a line, in the order they are tried.
   * Those around a lambda do not guard the calls in it.
   */
  List<Clause> clausesNear(int line, String callee) {
    return span(line, callee).stream()
        .flatMap(
            span ->
                around(span).stream().takeWhile(block -> !(block.isLambda && block.holds(span))))
        .flatMap(block -> block.clauses.stream())
        .toList();
  }

  /** The first clause that surely guards such a call. */
  Optional<Clause> clauseAround(int line, String callee) {
    return span(line, callee)
        .flatMap(
            span ->
                around(span).stream()
                    .takeWhile(block -> block.isStatement)
                    .filter(block -> block.holds(span))
                    .flatMap(block -> block.clauses.stream())
                    .findFirst());
  }

  /** Whether the function whose definition begins on a line may throw nothing; empty if unknown. */
  Optional<Boolean> isNoexcept(int line, String name) {
    return span(line, name)
        .map(span -> code.substring(span.from(), Math.min(code.length(), span.from() + MAX_HEAD)))
        .map(rest -> NOEXCEPT.matcher(rest.split("[{;]", 2)[0]))
        .map(found -> found.find() ? found.group(1) == null : name.startsWith("~"));
  }

  /** The blocks that overlap a span, the innermost first. */
  private List<Block> around(Span span) {
    return blocks.stream()
        .filter(block -> block.open < span.to() && span.from() <= block.close)
        .sorted(Comparator.comparingInt(block -> -block.open))
        .toList();
  }

  /** Where a name stands on a line, if it does just once. Otherwise the whole line. */
  private Optional<Span> span(int line, String name) {
    if (line < 1 || line >= lineStarts.length) {
      return Optional.empty();
    }
    int start = lineStarts[line - 1];
    String text = code.substring(start, lineStarts[line]);
    List<MatchResult> found =
        Pattern.compile("(?<![\\w~])" + Pattern.quote(name) + "\\b")
            .matcher(text)
            .results()
            .limit(2)
            .toList();
    return Optional.of(
        found.size() == 1 && !name.isEmpty()
            ? new Span(start + found.get(0).start(), start + found.get(0).end())
            : new Span(start, start + text.length()));
  }

  private int lineOf(int offset) {
    int index = Arrays.binarySearch(lineStarts, offset);
    return index >= 0 ? index + 1 : -index - 1;
  }
}
