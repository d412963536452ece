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

/**
 * A table with a column for each thread or task, in which time runs down. It keeps the last rows.
 */
final class Timeline {
  private static final int MAX_ROWS = 120;
  private static final int PAGE_WIDTH = 110;
  private static final int MIN_WIDTH = 22;
  private static final int MAX_WIDTH = 64;

  private record Row(ExecutionContext thread, String text) {}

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

  List<String> lines() {
    List<ExecutionContext> threads =
        rows.stream()
            .map(Row::thread)
            .distinct()
            .sorted(
                Comparator.comparing(ExecutionContext::thread)
                    .thenComparing(ExecutionContext::task))
            .toList();
    int width =
        Math.min(MAX_WIDTH, Math.max(MIN_WIDTH, PAGE_WIDTH / Math.max(1, threads.size()) - 3));
    List<String> lines = new ArrayList<>();
    lines.add(line(threads, width, ExecutionContext::describe));
    lines.add(line(threads, width, thread -> "-".repeat(width)));
    if (dropped > 0) {
      lines.add("(after %s)".formatted(Text.count(dropped, "earlier row")));
    }
    for (Row row : rows) {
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
