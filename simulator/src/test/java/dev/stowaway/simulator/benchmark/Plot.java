package dev.stowaway.simulator.benchmark;

import dev.stowaway.simulator.benchmark.Grid.Cell;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Draws time against depth on a logarithmic scale, in one panel for each ISA and extreme share. */
final class Plot {
  private static final int PANEL_WIDTH = 400;
  private static final int PANEL_HEIGHT = 250;
  private static final int DECADE = 50;
  private static final int PER_FRAME = 5;

  private record Line(String name, String colour, String dashes, ToDoubleFunction<Cell> time) {}

  private static final List<Line> LINES =
      List.of(
          new Line("qemu-user", "#b45309", "6 3", Cell::qemu),
          new Line("Stowaway", "#1d4ed8", "none", Cell::stowaway),
          new Line("native", "#15803d", "2 3", Cell::host),
          new Line("floor", "#6b7280", "8 3 2 3", Cell::floor));

  private Plot() {}

  static String of(List<Grid> grids) {
    StringBuilder svg = new StringBuilder();
    svg.append(
        """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12">
        <rect width="100%%" height="100%%" fill="white"/>
        """
            .formatted(2 * PANEL_WIDTH, grids.size() * PANEL_HEIGHT + 50));
    for (int row = 0; row < grids.size(); row++) {
      svg.append(panel(grids.get(row), 0, 0, row * PANEL_HEIGHT));
      svg.append(panel(grids.get(row), 100, PANEL_WIDTH, row * PANEL_HEIGHT));
    }
    for (int i = 0; i < LINES.size(); i++) {
      int x = 160 + i * 130;
      int y = grids.size() * PANEL_HEIGHT + 30;
      svg.append(polyline(LINES.get(i), "%d,%d %d,%d".formatted(x, y - 4, x + 36, y - 4)));
      svg.append(text(x + 42, y, "start", LINES.get(i).name()));
    }
    return svg.append("</svg>\n").toString();
  }

  private static String panel(Grid grid, int percent, int left, int top) {
    StringBuilder svg =
        new StringBuilder("<g transform=\"translate(%d,%d)\">\n".formatted(left + 80, top + 30));
    String title =
        grid.target() + (percent == 0 ? ", no destructors" : ", a destructor in each frame");
    svg.append(text(0, -10, "start", title));
    for (String micros : List.of("0.1", "1", "10", "100", "1000")) {
      int y = y(Double.parseDouble(micros));
      svg.append("<path d=\"M0,%d h%d\" stroke=\"#e5e7eb\"/>\n".formatted(y, 50 * PER_FRAME));
      svg.append(text(-6, y + 4, "end", micros + " µs"));
    }
    int axis = y(0.1) + 16;
    Grid.DEPTHS.forEach(depth -> svg.append(text(depth * PER_FRAME, axis, "middle", "" + depth)));
    svg.append(text(50 * PER_FRAME + 12, axis, "start", "frames"));
    for (Line line : LINES) {
      String points =
          grid.cells().stream()
              .filter(cell -> cell.percent() == percent)
              .map(cell -> cell.depth() * PER_FRAME + "," + y(line.time().applyAsDouble(cell)))
              .collect(Collectors.joining(" "));
      svg.append(polyline(line, points));
    }
    return svg.append("</g>\n").toString();
  }

  private static int y(double micros) {
    return (int) Math.round((3 - Math.log10(Math.max(micros, 0.1))) * DECADE);
  }

  private static String polyline(Line line, String points) {
    return "<polyline points=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"2\" stroke-dasharray=\"%s\"/>\n"
        .formatted(points, line.colour(), line.dashes());
  }

  private static String text(int x, int y, String anchor, String text) {
    return "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n".formatted(x, y, anchor, text);
  }
}
