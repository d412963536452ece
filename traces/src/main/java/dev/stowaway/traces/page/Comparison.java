package dev.stowaway.traces.page;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a page shows two runs in step.
 *
 * @param a for each position, an index into the first run's steps; a run that waits repeats one
 * @param verdict one sentence on whether the runs agree
 */
record Comparison(List<Integer> a, List<Integer> b, String verdict, @Nullable Parting parting) {
  /**
   * Where the runs part.
   *
   * @param position -1 if that is outside the page
   */
  record Parting(int position, String text) {}
}
