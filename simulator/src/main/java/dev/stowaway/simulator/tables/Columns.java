package dev.stowaway.simulator.tables;

import java.util.ArrayList;
import java.util.List;

/** Rows of equally many cells, printed in columns. The last column is as ragged as it likes. */
final class Columns {
  private static final String GAP = "  ";

  private final String indent;
  private final List<List<String>> rows = new ArrayList<>();
  private final List<Integer> widths = new ArrayList<>();

  Columns(String indent) {
    this.indent = indent;
  }

  void add(String... cells) {
    rows.add(List.of(cells));
    for (int column = 0; column < cells.length - 1; column++) {
      if (column == widths.size()) {
        widths.add(0);
      }
      widths.set(column, Math.max(widths.get(column), cells[column].length()));
    }
  }

  List<String> lines() {
    return rows.stream().map(this::line).toList();
  }

  private String line(List<String> cells) {
    StringBuilder line = new StringBuilder(indent);
    for (int column = 0; column < widths.size(); column++) {
      String cell = cells.get(column);
      line.append(cell).append(" ".repeat(widths.get(column) - cell.length())).append(GAP);
    }
    return line.append(cells.get(widths.size())).toString();
  }
}
