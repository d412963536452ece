package dev.stowaway.simulator.run;

import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.programs.compile.NativeRuntime;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.names.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds out whether a run put its scheme to the test, which takes an exception that it handled. */
final class RuntimeUse {
  /** What {@code ld --wrap} puts before the name of the function that takes another's calls. */
  static final String WRAP = "__wrap_";

  private static final List<AbiFunction> THROWERS =
      List.of(AbiFunction.THROW, AbiFunction.RETHROW, AbiFunction.RETHROW_EXCEPTION);

  private final Guest guest;
  private final SchemeChoice scheme;
  private final List<Runnable> untilEntered = new ArrayList<>();
  private long ownThrows;
  private String ownThrower = "";
  private boolean enteredProposal;

  RuntimeUse(Guest guest, SchemeChoice scheme) {
    this.guest = guest;
    this.scheme = scheme;
    guest.onLoad(this::watchThrows);
    scheme.runtime().ifPresent(this::watchProposal);
  }

  /**
   * Sums up a run. A runtime in the guest may throw without the unwinder whose calls are counted.
   */
  RunSummary summary(Outcome outcome, RuntimeCounts counted) {
    RuntimeCounts counts =
        scheme.runsInGuest() && ownThrows > counted.throwCount()
            ? RuntimeCounts.inGuest(ownThrows, counted.threadLocalAccesses())
            : counted;
    return new RunSummary(
        outcome,
        counts,
        whyUntested(counts.throwCount(), outcome),
        ownThrows > counts.throwCount());
  }

  /**
   * Why the run is no evidence about the scheme; empty if it is.
   *
   * @param handled the throws that the Java runtime or the guest's own has taken
   */
  private Optional<String> whyUntested(long handled, Outcome outcome) {
    if (ownThrows > handled) {
      return Optional.of(
          "the program throws through its own %s, which a Java scheme misses; to test that runtime, use --scheme stock"
              .formatted(Names.function(ownThrower)));
    } else if (handled == 0 && !namesThrowers()) {
      return Optional.of(
          "no exception could be seen, since the program has no symbol of a throwing function; if it throws, do not strip it");
    } else if (handled == 0) {
      return Optional.of(
          "no exception was thrown, so no scheme was tested; the program ended with status "
              + outcome.status());
    } else if (scheme.runtime().isPresent() && !enteredProposal) {
      return Optional.of(
          "no function of %s was called, so the toolchain's runtime handled every exception; check its names and its link options"
              .formatted(Text.safe(scheme.name())));
    }
    return Optional.empty();
  }

  private boolean namesThrowers() {
    // A program that never throws may link no runtime at all, but it still has its other symbols.
    return guest.code().objects().size() > 1
        || !(guest.code().objects().get(0) instanceof MappedElf program
            && program.image().stripped());
  }

  private void watchThrows(LoadedObject object) {
    boolean usual =
        scheme.runsInGuest()
            ? scheme.isOwnRuntime() && AbiFunction.RAISE_EXCEPTION.isNamedIn(object)
            : AbiFunction.Level.in(object, guest.isa()).contains(AbiFunction.Level.CXX);
    // A wrapper may pass on a rethrow that finds no exception, which Java does not count.
    for (AbiFunction function : scheme.runsInGuest() ? THROWERS : List.of(AbiFunction.THROW)) {
      object
          .symbol(WRAP + function.symbol())
          .or(
              () ->
                  object
                      .symbol(function.symbol())
                      .filter(unused -> !usual && isFirst(object, function)))
          .ifPresent(symbol -> guest.listenAt(symbol.address(), () -> thrownBy(symbol)));
    }
  }

  /** A definition that comes later is reached only through the first, and would count twice. */
  private boolean isFirst(LoadedObject object, AbiFunction function) {
    return guest.code().objects().stream()
        .takeWhile(each -> !each.equals(object))
        .noneMatch(
            each ->
                function.isDefinedIn(each) || each.symbol(WRAP + function.symbol()).isPresent());
  }

  private void thrownBy(Symbol function) {
    ownThrows++;
    ownThrower = ownThrower.isEmpty() ? function.name() : ownThrower;
  }

  private void watchProposal(NativeRuntime runtime) {
    LoadedObject program = guest.code().objects().get(0);
    for (String name : runtime.functions(Targets.of(guest.isa()))) {
      program
          .symbol(name)
          .ifPresent(symbol -> untilEntered.add(guest.listenAt(symbol.address(), this::entered)));
    }
  }

  /** One call is enough. */
  private void entered() {
    enteredProposal = true;
    untilEntered.forEach(Runnable::run);
    untilEntered.clear();
  }
}
