package dev.stowaway.simulator.explore.timeline;

import dev.stowaway.abi.guest.ExecutionContext;
import dev.stowaway.support.text.Text;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table with a column for each thread or task, in which time runs down.
 *
 * @param last the rows that are kept
 * @param dropped how many came before them
 */
public record Timeline(List<Row> last, long dropped) {
  private static final int MAX_ROWS = 120;
  private static final int PAGE_WIDTH = 110;
  private static final int MIN_WIDTH = 22;
  private static final int MAX_WIDTH = 64;

  /** What one thread did. */
  public record Row(ExecutionContext thread, String text) {}

  static final class Builder {
    private final Deque<Row> rows = new ArrayDeque<>();
    private long dropped;

    /** A row that repeats the one before is left out. */
    void add(ExecutionContext thread, String text) {
      Row row = new Row(thread, text);
      if (!row.equals(rows.peekLast())) {
        rows.add(row);
      }
      if (rows.size() > MAX_ROWS) {
        rows.remove();
        dropped++;
      }
    }

    Timeline build() {
      return new Timeline(List.copyOf(rows), dropped);
    }
  }

  /** The threads' names, in the order of the columns. */
  public List<String> columns() {
    return threads().stream().map(ExecutionContext::describe).toList();
  }

  /** The rows that are kept, after one that says how many are not. */
  public List<Row> rows() {
    Stream<Row> first =
        last.stream().limit(dropped > 0 ? 1 : 0).map(row -> new Row(row.thread, leftOut()));
    return Stream.concat(first, last.stream()).toList();
  }

  private String leftOut() {
    return "(after %s)".formatted(Text.count(dropped, "earlier row"));
  }

  private List<ExecutionContext> threads() {
    return last.stream()
        .map(Row::thread)
        .distinct()
        .sorted(
            Comparator.comparing(ExecutionContext::thread).thenComparing(ExecutionContext::task))
        .toList();
  }

  public List<String> lines() {
    List<ExecutionContext> threads = threads();
    int width =
        Math.min(MAX_WIDTH, Math.max(MIN_WIDTH, PAGE_WIDTH / Math.max(1, threads.size()) - 3));
    List<String> lines = new ArrayList<>();
    lines.add(line(threads, width, ExecutionContext::describe));
    lines.add(line(threads, width, thread -> "-".repeat(width)));
    if (dropped > 0) {
      lines.add(leftOut());
    }
    for (Row row : last) {
      for (String piece : wrap(row.text, width)) {
        lines.add(line(threads, width, thread -> thread.equals(row.thread) ? piece : ""));
      }
    }
    return lines;
  }

  private static String line(
      List<ExecutionContext> threads, int width, Function<ExecutionContext, String> cell) {
    return threads.stream()
        .map(cell)
        .map(text -> text + " ".repeat(width - text.length()))
        .collect(Collectors.joining(" | "))
        .stripTrailing();
  }

  private static List<String> wrap(String text, int width) {
    List<String> pieces = new ArrayList<>();
    String rest = text;
    while (rest.length() > width) {
      int space = rest.lastIndexOf(' ', width);
      int end = space > width / 3 ? space : width;
      pieces.add(rest.substring(0, end));
      rest = "   " + rest.substring(end).stripLeading();
    }
    pieces.add(rest);
    return pieces;
  }
}
