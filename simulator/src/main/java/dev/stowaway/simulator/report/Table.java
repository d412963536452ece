package dev.stowaway.simulator.report;

import dev.stowaway.support.text.Columns;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rows of text, which each format lays out in its own way. */
public record Table(List<String> header, List<List<String>> rows) {
  private static final int TERMINAL_WIDTH = 100;

  /**
   * Aligned columns. If they are too wide for a terminal, headings that are longer than their cells
   * move above the table, as a staircase.
   *
   * @param paint may add colour to a cell
   */
  String text(UnaryOperator<String> paint) {
    int[] full = Columns.widths(Stream.concat(Stream.of(header), rows.stream()).toList());
    boolean fits =
        IntStream.of(full).map(each -> each + Columns.GAP.length()).sum() <= TERMINAL_WIDTH;
    int[] widths = fits || rows.isEmpty() ? full : Columns.widths(rows);
    StringBuilder text = new StringBuilder();
    String[] heading = header.stream().map(each -> "").toArray(String[]::new);
    for (int column = 0; column < heading.length; column++) {
      heading[column] = header.get(column);
      if (heading[column].length() > widths[column]) {
        text.append(Columns.line(List.of(heading), widths, cell -> cell)).append('\n');
        for (int done = 0; done <= column; done++) {
          heading[done] = "|";
        }
      }
    }
    text.append(Columns.line(List.of(heading), widths, cell -> cell)).append('\n');
    rows.forEach(row -> text.append(Columns.line(row, widths, paint)).append('\n'));
    return text.toString();
  }

  /** A table of GitHub's Markdown. The function makes each cell into Markdown. */
  public String markdown(UnaryOperator<String> cell) {
    return markdownRow(header, cell)
        + "|---".repeat(header.size())
        + "|\n"
        + rows.stream().map(row -> markdownRow(row, cell)).collect(Collectors.joining());
  }

  private static String markdownRow(List<String> cells, UnaryOperator<String> cell) {
    return cells.stream().map(cell).collect(Collectors.joining(" | ", "| ", " |\n"));
  }
}
