package dev.stowaway.simulator.explore.search;

import dev.stowaway.abi.guest.ExecutionContext;
import dev.stowaway.simulator.schedule.Choice;
import dev.stowaway.simulator.schedule.ChoicePoint;
import dev.stowaway.simulator.schedule.Strategy;
import dev.stowaway.simulator.schedule.ThreadStep;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Follows a strategy, and logs the accesses and the other choices that were available. */
final class ChoiceLog implements Strategy {
  /** A run with more steps than this cannot be searched exhaustively in any case. */
  private static final int MAX_LENGTH = 100_000;

  record Access(ExecutionContext context, ThreadStep step) {}

  private final Strategy strategy;
  private final List<ChoicePoint> open = new ArrayList<>();
  private final List<Access> accesses = new ArrayList<>();
  private final List<Integer> accessesAtChoice = new ArrayList<>();
  private int switchPoints;
  private int injectionPoints;
  private int threads = 1;
  private int length;

  ChoiceLog(Strategy strategy) {
    this.strategy = strategy;
  }

  @Override
  public Optional<Choice> choose(ChoicePoint point) {
    Optional<Choice> choice = strategy.choose(point);
    count(point);
    if (choice.isPresent()) {
      open.clear();
      accessesAtChoice.add(accesses.size());
    } else if (isKept()) {
      open.add(point);
    }
    return choice;
  }

  void accessed(ExecutionContext context, ThreadStep step) {
    if (isKept()) {
      accesses.add(new Access(context, step));
    }
  }

  boolean isWhole() {
    return length <= MAX_LENGTH;
  }

  /** The points after the last choice. */
  List<ChoicePoint> open() {
    return open;
  }

  List<Access> accesses() {
    return accesses;
  }

  /** The accesses that followed the nth choice. */
  List<Access> accessesAfter(int choice) {
    return accesses.subList(accessesAtChoice.get(choice), accesses.size());
  }

  int switchPoints() {
    return switchPoints;
  }

  int injectionPoints() {
    return injectionPoints;
  }

  /** The most threads that could run at one time. */
  int threads() {
    return threads;
  }

  private void count(ChoicePoint point) {
    int switches = 0;
    for (Choice choice : point.choices()) {
      switches += choice instanceof Choice.Inject ? 0 : 1;
    }
    threads = Math.max(threads, switches + 1);
    switchPoints += switches > 0 ? 1 : 0;
    injectionPoints += switches < point.choices().size() ? 1 : 0;
    length = Math.min(length, MAX_LENGTH) + (hasBranched() ? 1 : 0);
  }

  /** Whether any step has offered a choice. The steps before that need not be logged. */
  private boolean hasBranched() {
    return switchPoints != 0 || injectionPoints != 0;
  }

  private boolean isKept() {
    return hasBranched() && isWhole();
  }
}
