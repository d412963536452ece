package dev.stowaway.simulator.monitor;

import dev.stowaway.abi.guest.Guest;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.support.text.Text;
import dev.stowaway.unwinder.builtin.KeyTable;
import dev.stowaway.unwinder.record.Arena;
import java.util.Optional;

/** {@link Invariant#ONE_BLOCK} and {@link Invariant#NO_LEAKED_KEY}, read from guest memory. */
record PthreadKeys(Guest guest, KeyTable table, JavaCalls calls, Reporter reporter)
    implements Rule {
  /** The rule, if the run's scheme has a key. */
  static Optional<Rule> of(Run run, Arena arena, JavaCalls calls, Reporter reporter) {
    KeyTable table = new KeyTable(arena.globals(), arena.wordSize());
    return run.spec()
        .scheme()
        .factory()
        .filter(scheme -> KeyTable.isUsedBy(scheme.get()))
        .map(scheme -> new PthreadKeys(run.guest(), table, calls, reporter));
  }

  @Override
  public void left() {
    long blocks = table.blocksMade(this::word, guest.threadStorage());
    if (blocks > 1) {
      reporter.report(
          Invariant.ONE_BLOCK,
          "this thread has made %d blocks, and the state in the older one is lost"
              .formatted(blocks));
    }
    // A call in progress may hold a key that it is about to install or delete.
    int stray = table.strayKeys(this::word).length;
    if (stray > calls.inAllThreads() - 1) {
      reporter.report(
          Invariant.NO_LEAKED_KEY,
          "%s can never be used or deleted, since another has been stored in its place"
              .formatted(Text.count(stray, "key")));
    }
  }

  private long word(long address) {
    return guest.memory().read(address, table.wordSize());
  }
}
