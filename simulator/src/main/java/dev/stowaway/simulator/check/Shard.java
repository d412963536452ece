package dev.stowaway.simulator.check;

import dev.stowaway.abi.StowawayException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * One of several parts of the verdict table. Each row is in exactly one part.
 *
 * @param index from 1
 */
public record Shard(int index, int count) {
  public static final Shard WHOLE = new Shard(1, 1);

  private static final Pattern FORM = Pattern.compile("(\\d{1,9})/(\\d{1,9})");

  /** Reads {@code I/N}. */
  public static Shard parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (parts.matches()) {
      Shard shard = new Shard(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)));
      if (shard.index >= 1 && shard.index <= shard.count) {
        return shard;
      }
    }
    throw new StowawayException(
        "'%s' is not a shard; write I/N with I from 1 to N, as in 2/8".formatted(text));
  }

  public <T> List<T> of(List<T> rows) {
    return IntStream.range(0, rows.size())
        .filter(i -> i % count == index - 1)
        .mapToObj(rows::get)
        .toList();
  }
}
