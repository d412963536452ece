package dev.stowaway.programs.generator;

import java.util.ArrayList;
import java.util.List;

/**
 * A node of a program's tree.
 *
 * @param label names the statement in the source and in the output, and survives shrinking
 * @param blocks the nested statements; the action says what each block is for
 */
record Statement(int label, Action action, List<List<Statement>> blocks) {
  /** What a statement does. One that leaves its block does so in three of four iterations. */
  sealed interface Action {}

  /** Prints the uncaught count and the current exception's type. */
  record Probe() implements Action {}

  record Throw(ExceptionType type) implements Action {}

  /** {@code throw;} */
  record Rethrow() implements Action {}

  record Return() implements Action {}

  /** Stores the current exception, or null, in one of the thread's {@code exception_ptr}s. */
  record Keep(int slot) implements Action {}

  record RethrowKept(int slot) implements Action {}

  /** The first block is the body, and there is one more for each catch clause. */
  record Try(List<ExceptionType> clauses) implements Action {}

  /** Runs its block in a new frame, where so many values are live from start to end. */
  record Call(int integers, int doubles) implements Action {}

  /** The first block is an object's scope. The second is its destructor, which never throws. */
  record Guard() implements Action {}

  /** Runs its block four times. It occurs only at the top of the tree. */
  record Repeat() implements Action {}

  /** Runs each block on a thread of its own, joins them, and rethrows what ended the first. */
  record Threads() implements Action {}

  /**
   * Whether {@code throw;} may stand in a block, given whether it may stand beside this statement.
   * A destructor may not rethrow what was caught outside it: that exception can be in flight
   * already, and then libstdc++ and libc++abi destroy it too early.
   */
  static boolean mayRethrow(Action action, int block, boolean outside) {
    if (action instanceof Try) {
      return outside || block > 0;
    }
    return outside && !(action instanceof Threads) && !(action instanceof Guard && block > 0);
  }

  /** Whether every {@code throw;} in this statement stands where it may. */
  boolean isWellFormed(boolean mayRethrow) {
    for (int i = 0; i < blocks.size(); i++) {
      boolean inside = mayRethrow(action, i, mayRethrow);
      if (!blocks.get(i).stream().allMatch(statement -> statement.isWellFormed(inside))) {
        return false;
      }
    }
    return mayRethrow || !(action instanceof Rethrow);
  }

  /** This statement and all inside it. */
  List<Statement> flattened() {
    List<Statement> all = new ArrayList<>(List.of(this));
    blocks.forEach(block -> block.forEach(statement -> all.addAll(statement.flattened())));
    return all;
  }
}
