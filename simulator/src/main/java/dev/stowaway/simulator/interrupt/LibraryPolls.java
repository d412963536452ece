package dev.stowaway.simulator.interrupt;

import dev.stowaway.abi.event.BreakerEvent.MaskLevel;
import dev.stowaway.abi.event.BreakerEvent.PollPoint;
import dev.stowaway.abi.guest.FunctionEntry;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.emulator.breaker.Breakers;
import dev.stowaway.emulator.breaker.WaitPoller;
import dev.stowaway.unwinder.frames.StackInspector;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Adds poll points to library code, which does not include {@code stowaway.h}. */
final class LibraryPolls implements WaitPoller {
  /** The plain and aligned forms, for a size_t of 64 and of 32 bits. The others call these. */
  private static final List<String> OPERATOR_NEW =
      List.of("_Znwm", "_ZnwmSt11align_val_t", "_Znwj", "_ZnwjSt11align_val_t");

  /** glibc's cancellation points that can block here. glibc builds them so that they unwind. */
  private static final List<String> CANCELLABLE =
      List.of(
          """
          read readv write writev poll ppoll select pselect pause sigsuspend sigtimedwait
          nanosleep clock_nanosleep sem_wait sem_timedwait sem_clockwait
          pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait
          pthread_join pthread_timedjoin_np pthread_clockjoin_np"""
              .split("\\s+", -1));

  /** How many frames one of these puts on the stack, at most. */
  private static final int WRAPPER_DEPTH = 8;

  private final Guest guest;
  private final StackInspector inspector;
  private final Breakers breakers;
  private final Hooks hooks;
  private final Predicate<PollPoint> polls;

  /** A wrapper may tail-call a function that has no symbol, so it is known by where it returns. */
  private final Set<Long> wrapperReturns = new HashSet<>();

  /** The threads that have polled for the {@code operator new} that they are entering. */
  private final Set<Integer> havePolled = new HashSet<>();

  LibraryPolls(
      Guest guest,
      StackInspector inspector,
      Breakers breakers,
      Hooks hooks,
      Predicate<PollPoint> polls) {
    this.guest = guest;
    this.inspector = inspector;
    this.breakers = breakers;
    this.hooks = hooks;
    this.polls = polls;
  }

  void watch(LoadedObject object) {
    guest.observe(object, OPERATOR_NEW, this::allocating);
    guest.observe(
        object, CANCELLABLE, () -> wrapperReturns.add(new FunctionEntry(guest).returnAddress()));
    guest.observe(object, List.of("pthread_mutex_lock"), this::locking);
  }

  /** Resumes a call of {@code operator new} after the callbacks that it polled for have run. */
  void allocate(long function, long size, long alignment) {
    havePolled.add(guest.threadId());
    new FunctionEntry(guest).divert(function, size, alignment);
  }

  /** The stack pointer of the code that called the waiting wrapper, or 0 if there is none. */
  long wrapperEnd(int innerFrames) {
    long[] end = {0};
    int[] left = {WRAPPER_DEPTH + innerFrames};
    inspector.walk(
        guest.registers(),
        frame -> {
          end[0] = wrapperReturns.contains(frame.returnAddress()) ? frame.cfa() : 0;
          return end[0] == 0 && --left[0] > 0;
        });
    return end[0];
  }

  @Override
  public boolean isPollPoint() {
    return wrapperEnd(0) != 0;
  }

  @Override
  public boolean poll() {
    return polls.test(PollPoint.WAIT);
  }

  private void allocating() {
    if (!havePolled.remove(guest.threadId()) && polls.test(PollPoint.ALLOCATION)) {
      FunctionEntry entry = new FunctionEntry(guest);
      long self = guest.registers().get(guest.isa().registers().programCounter());
      entry.divert(hooks.beforeNew(), entry.argument(0), entry.argument(1), self);
    }
  }

  /** A wait for a lock cannot be refused, so a non-preemptible thread calls trylock instead. */
  private void locking() {
    if (breakers.current().mask() == MaskLevel.NON_PREEMPTIBLE && hooks.tryLock() != 0) {
      new FunctionEntry(guest).divert(hooks.tryLock());
    }
  }
}
