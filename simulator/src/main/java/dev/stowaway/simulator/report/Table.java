package dev.stowaway.simulator.report;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rows of text, which each format lays out in its own way. */
public record Table(List<String> header, List<List<String>> rows) {
  private static final int TERMINAL_WIDTH = 100;
  private static final String GAP = "  ";

  /**
   * Aligned columns. If they are too wide for a terminal, headings that are longer than their cells
   * move above the table, as a staircase.
   *
   * @param paint may add colour to a cell
   */
  String text(UnaryOperator<String> paint) {
    int[] full = widths(Stream.concat(Stream.of(header), rows.stream()).toList());
    boolean fits = IntStream.of(full).map(each -> each + GAP.length()).sum() <= TERMINAL_WIDTH;
    int[] widths = fits || rows.isEmpty() ? full : widths(rows);
    StringBuilder text = new StringBuilder();
    String[] heading = header.stream().map(each -> "").toArray(String[]::new);
    for (int column = 0; column < heading.length; column++) {
      heading[column] = header.get(column);
      if (heading[column].length() > widths[column]) {
        text.append(line(List.of(heading), widths, cell -> cell));
        for (int done = 0; done <= column; done++) {
          heading[done] = "|";
        }
      }
    }
    text.append(line(List.of(heading), widths, cell -> cell));
    rows.forEach(row -> text.append(line(row, widths, paint)));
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

  private int[] widths(List<List<String>> lines) {
    return IntStream.range(0, header.size())
        .map(column -> lines.stream().mapToInt(row -> row.get(column).length()).max().orElse(0))
        .toArray();
  }

  private static String line(List<String> cells, int[] widths, UnaryOperator<String> paint) {
    StringBuilder line = new StringBuilder();
    for (int column = 0; column < widths.length; column++) {
      String cell = cells.get(column);
      line.append(paint.apply(cell));
      line.append(" ".repeat(Math.max(widths[column] - cell.length(), 0))).append(GAP);
    }
    return line.toString().stripTrailing() + "\n";
  }
}
