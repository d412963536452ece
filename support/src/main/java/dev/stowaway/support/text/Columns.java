package dev.stowaway.support.text;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Rows of equally many cells, printed in aligned columns. */
public final class Columns {
  public static final String GAP = "  ";

  private final String indent;
  private final List<List<String>> rows = new ArrayList<>();

  public Columns(String indent) {
    this.indent = indent;
  }

  public void add(String... cells) {
    rows.add(List.of(cells));
  }

  public List<String> lines() {
    int[] widths = widths(rows);
    return rows.stream().map(row -> indent + line(row, widths, cell -> cell)).toList();
  }

  /** The length of each column's longest cell. */
  public static int[] widths(List<List<String>> rows) {
    return IntStream.range(0, rows.isEmpty() ? 0 : rows.get(0).size())
        .map(column -> rows.stream().mapToInt(row -> row.get(column).length()).max().orElse(0))
        .toArray();
  }

  /**
   * One row, with no space at its end.
   *
   * @param paint may add colour to a cell, which takes no room
   */
  public static String line(List<String> cells, int[] widths, UnaryOperator<String> paint) {
    StringBuilder line = new StringBuilder();
    for (int column = 0; column < widths.length - 1; column++) {
      String cell = cells.get(column);
      line.append(paint.apply(cell));
      line.append(" ".repeat(Math.max(widths[column] - cell.length(), 0))).append(GAP);
    }
    return line.append(paint.apply(cells.get(widths.length - 1))).toString().stripTrailing();
  }
}
