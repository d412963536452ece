package dev.stowaway.traces.page;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a page shows two runs in step.
 *
 * @param a for each position, an index into the first run's steps; a run that waits repeats one
 * @param verdict one sentence on whether the runs agree
 */
record Comparison(
    List<Integer> a, List<Integer> b, String verdict, @Nullable Divergence divergence) {
  /**
   * Where the runs diverge.
   *
   * @param position -1 if that is outside the page
   */
  record Divergence(int position, String text) {}
}
