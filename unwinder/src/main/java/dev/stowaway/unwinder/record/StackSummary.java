package dev.stowaway.unwinder.record;

import dev.stowaway.unwinder.scheme.Repair;
import java.util.function.LongPredicate;

/**
 * The uncaught count and the current exception, gathered from the records that a scheme offers.
 * With {@link Repair#CACHED_COUNTS} the newest record keeps what was found above it. The next
 * search ends there, so a query in each of N destructors takes N steps in all.
 */
final class StackSummary implements LongPredicate {
  private final Records records;
  private final boolean cached;
  private final boolean counts;
  private long newest;
  private boolean newestIsCaught;
  private long newestUncaught;
  private long olderCaught;
  private long olderUncaught;
  private boolean newestHadSummary;

  private StackSummary(Records records, boolean counts) {
    this.records = records;
    this.cached = records.uses(Repair.CACHED_COUNTS);
    this.counts = counts;
  }

  static long newestCaught(Records records) {
    if (!records.uses(Repair.CACHED_COUNTS)) {
      return records.find(records::isCaught);
    }
    StackSummary summary = new StackSummary(records, false).gather();
    return summary.newestIsCaught ? summary.newest : summary.olderCaught;
  }

  static long uncaught(Records records) {
    StackSummary summary = new StackSummary(records, true).gather();
    return summary.newestUncaught + summary.olderUncaught;
  }

  private StackSummary gather() {
    records.find(this);
    if (cached && newest != 0 && !newestHadSummary && (counts || !newestIsCaught)) {
      // The count comes last, since a signal handler takes it as the sign that both are there.
      records.setWord(newest, Arena.OLDER_CAUGHT, olderCaught);
      records.setWord(newest, Arena.OLDER_UNCAUGHT, olderUncaught + 1);
    }
    return this;
  }

  @Override
  public boolean test(long record) {
    boolean caught = records.isCaught(record);
    long uncaught = !caught && isCounted(record) ? 1 : 0;
    if (newest == 0) {
      newest = record;
      newestIsCaught = caught;
      newestUncaught = uncaught;
      if (caught && !counts) {
        return true;
      }
    } else {
      olderCaught = olderCaught == 0 && caught ? record : olderCaught;
      olderUncaught += uncaught;
    }
    long summary = cached ? records.word(record, Arena.OLDER_UNCAUGHT) : 0;
    if (summary != 0) {
      newestHadSummary = record == newest;
      olderUncaught += summary - 1;
      olderCaught = olderCaught == 0 ? records.word(record, Arena.OLDER_CAUGHT) : olderCaught;
    }
    return summary != 0;
  }

  private boolean isCounted(long record) {
    return records.header(records.exception(record)).isCxx()
        || records.is(record, RecordState.COUNTED);
  }
}
