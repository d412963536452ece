package dev.stowaway.simulator.report;

import static dev.stowaway.simulator.report.Markup.escape;

import dev.stowaway.simulator.cost.Sample;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** A cost against stack depth, as SVG. Series with the same points share one line. */
public final class Plot {
  private static final int WIDTH = 420;
  private static final int LEFT = 64;
  private static final int RIGHT = 404;
  private static final int TOP = 32;
  private static final int BOTTOM = 212;
  private static final int LEGEND = 264;
  private static final int LINE_HEIGHT = 16;
  private static final int TICKS = 4;

  /** Lines differ in colour and in dashes, so that a reader need not tell colours apart. */
  private static final List<String> COLOURS =
      List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#555555", "#e69f00", "#56b4e9");

  private static final List<String> DASHES =
      List.of("none", "8 4", "2 3", "10 3 2 3", "4 4", "14 4");

  private record Point(long depth, long cost) {}

  private final String unit;
  private final ToLongFunction<Sample> measure;
  private final Map<List<Point>, List<String>> lines = new LinkedHashMap<>();

  public Plot(String unit, ToLongFunction<Sample> measure) {
    this.unit = unit;
    this.measure = measure;
  }

  public void add(String name, List<Sample> samples) {
    if (!samples.isEmpty()) {
      List<Point> points =
          samples.stream().map(each -> new Point(each.depth(), measure.applyAsLong(each))).toList();
      lines.computeIfAbsent(points, unused -> new ArrayList<>()).add(name);
    }
  }

  boolean isEmpty() {
    return lines.isEmpty();
  }

  public String svg() {
    long depths = largest(Point::depth);
    long costs = TICKS * step(largest(Point::cost));
    int height = LEGEND + LINE_HEIGHT * lines.values().stream().mapToInt(List::size).sum();
    StringBuilder svg = new StringBuilder();
    svg.append(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%1$s\" height=\"%2$s\" viewBox=\"0 0 %1$s %2$s\" font-family=\"sans-serif\" font-size=\"12\">\n"
            .formatted(WIDTH, height));
    svg.append("<title>%s against stack depth</title>\n".formatted(escape(unit)));
    svg.append("<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n");
    axes(svg, depths, costs);
    int style = 0;
    int legend = LEGEND;
    for (Map.Entry<List<Point>, List<String>> line : lines.entrySet()) {
      String points =
          line.getKey().stream()
              .map(each -> x(each.depth, depths) + "," + y(each.cost, costs))
              .collect(Collectors.joining(" "));
      svg.append(polyline(points, style));
      for (String name : line.getValue()) {
        svg.append(polyline(LEFT + "," + legend + " " + (LEFT + 36) + "," + legend, style));
        svg.append(text(LEFT + 44, legend + 4, "start", name));
        legend += LINE_HEIGHT;
      }
      style++;
    }
    return svg + "</svg>\n";
  }

  private void axes(StringBuilder svg, long depths, long costs) {
    svg.append(text(LEFT, TOP - 14, "start", unit));
    svg.append(text((LEFT + RIGHT) / 2, BOTTOM + 34, "middle", "stack depth N"));
    for (int tick = 0; tick <= TICKS; tick++) {
      long cost = costs * tick / TICKS;
      long depth = depths * tick / TICKS;
      svg.append(
          "<path d=\"M%s %sH%s\" stroke=\"#dddddd\"/>\n".formatted(LEFT, y(cost, costs), RIGHT));
      svg.append(text(LEFT - 6, y(cost, costs) + 4, "end", String.valueOf(cost)));
      svg.append(text(x(depth, depths), BOTTOM + 18, "middle", String.valueOf(depth)));
    }
  }

  /** The least of 1, 2 and 5 times a power of ten with which the ticks reach a value. */
  private static long step(long largest) {
    for (long power = 1; ; power *= 10) {
      for (long factor : new long[] {1, 2, 5}) {
        if (factor * power * TICKS >= largest) {
          return factor * power;
        }
      }
    }
  }

  private long largest(ToLongFunction<Point> coordinate) {
    return lines.keySet().stream().flatMap(List::stream).mapToLong(coordinate).max().orElse(1);
  }

  private static long x(long depth, long depths) {
    return LEFT + (RIGHT - LEFT) * depth / depths;
  }

  private static long y(long cost, long costs) {
    return BOTTOM - (BOTTOM - TOP) * cost / costs;
  }

  private static String polyline(String points, int style) {
    return "<polyline points=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"2\" stroke-dasharray=\"%s\"/>\n"
        .formatted(points, COLOURS.get(style % COLOURS.size()), DASHES.get(style % DASHES.size()));
  }

  private static String text(long x, long y, String anchor, String text) {
    return "<text x=\"%s\" y=\"%s\" text-anchor=\"%s\">%s</text>\n"
        .formatted(x, y, anchor, escape(text));
  }
}
