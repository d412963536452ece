package dev.stowaway.unwinder.personality;

import dev.stowaway.abi.AddressTable;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.event.UnwindEvent.Decision;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.lsda.Action;
import dev.stowaway.abi.lsda.CallSite;
import dev.stowaway.abi.lsda.Lsda;
import dev.stowaway.abi.memory.MemoryReader;
import dev.stowaway.abi.rtti.Adjustment;
import dev.stowaway.abi.rtti.TypeInfo;
import dev.stowaway.abi.rtti.TypeInfoReader;
import dev.stowaway.unwinder.frames.StackBase;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The personality routines of C++ and C (Itanium C++ ABI, exception handling, section 2.5). An
 * action depends only on the call site and the thrown type, so both phases ask the same question
 * and the first need leave nothing behind for the second.
 *
 * <p>A thrown type is the address of its type_info, or {@link #FOREIGN} or {@link #FORCED}.
 */
public final class Personality {
  public static final long FOREIGN = 1;
  public static final long FORCED = 2;

  // libstdc++ lets a handler name these two kinds of exception by placeholder types.
  private static final String FOREIGN_PLACEHOLDER = "N10__cxxabiv119__foreign_exceptionE";
  private static final String FORCED_PLACEHOLDER = "N10__cxxabiv115__forced_unwindE";

  /** The routine that a function names. */
  private sealed interface Routine {
    record C() implements Routine {}

    record Cxx(CxxLibrary library) implements Routine {}

    record Other() implements Routine {}
  }

  private final Isa isa;
  private final MemoryReader memory;
  private final CodeMap code;
  private final TypeInfoReader types;

  /** Decoded when an exception first passes, since most walks only look for records. */
  private final AddressTable<CallSitePlan> plans = new AddressTable<>();

  public Personality(Isa isa, MemoryReader memory, CodeMap code) {
    this.isa = isa;
    this.memory = memory;
    this.code = code;
    types = new TypeInfoReader(memory, isa);
  }

  /** The mangled name of a thrown type; empty if it is not a C++ type. */
  public String nameOf(long thrown) {
    return isCxx(thrown) ? types.name(thrown) : "";
  }

  /** Whether the exception specification that {@code violator} broke at a call allows a type. */
  public boolean specificationAllows(long pc, long violator, long thrown) {
    return isCxx(thrown)
        && code.describe(pc).map(frame -> planFor(frame, pc)).orElse(null)
            instanceof CallSitePlan.Typed typed
        && followActions(typed, violator)
            .violated()
            .filter(specification -> allows(typed, specification, thrown))
            .isPresent();
  }

  /**
   * What the call at {@code pc} does with an exception.
   *
   * @param library the one that threw it; to the other library's frames it is foreign
   */
  public FrameAction examine(
      FrameDescription frame, long pc, long thrown, @Nullable CxxLibrary library) {
    CallSitePlan plan = planFor(frame, pc);
    if (plan instanceof CallSitePlan.Fixed fixed) {
      return fixed.action();
    }
    CallSitePlan.Typed typed = (CallSitePlan.Typed) plan;
    long seen = isCxx(thrown) && library != typed.library() ? FOREIGN : thrown;
    FrameAction action = typed.byType().get(seen);
    if (action == null) {
      action = hasOwnRules(typed.entry(), seen) ? askGuest(frame) : followActions(typed, seen);
      typed.byType().put(seen, action);
    }
    return action;
  }

  /**
   * The first handler or specification of a call that would stop an exception which is yet to be
   * thrown.
   *
   * @param catches says whether a handler for a type_info, or 0 for any type, would take it
   */
  public FrameAction lookAhead(FrameDescription frame, long pc, LongPredicate catches) {
    CallSitePlan plan = planFor(frame, pc);
    return plan instanceof CallSitePlan.Typed typed
        ? firstAction(
            typed.entry(),
            handler ->
                catches.test(handler.typeInfo())
                    ? Optional.of(handled(typed.entry(), handler, "", Optional.empty()))
                    : Optional.empty(),
            specification -> !specification.typeInfos().isEmpty())
        : ((CallSitePlan.Fixed) plan).action();
  }

  private CallSitePlan planFor(FrameDescription frame, long pc) {
    CallSitePlan plan = plans.get(pc);
    if (plan == null) {
      plan = plan(frame, pc);
      plans.put(pc, plan);
    }
    return plan;
  }

  private CallSitePlan plan(FrameDescription frame, long pc) {
    if (frame.personality().isEmpty()) {
      return fixed(Decision.NO_TABLE, 0, 0);
    }
    Routine routine = routineAt(isa.instructionAddress(routineOf(frame)));
    if (routine instanceof Routine.Other) {
      return new CallSitePlan.Fixed(askGuest(frame));
    }
    if (frame.lsda().isEmpty()) {
      return fixed(Decision.NO_TABLE, 0, 0);
    }
    Optional<CallSite> found = Lsda.read(memory, isa, frame).callSite(pc);
    if (found.isEmpty()) {
      return fixed(
          routine instanceof Routine.Cxx ? Decision.TERMINATE : Decision.NO_LANDING_PAD, 0, 0);
    }
    CallSite entry = found.get();
    if (entry.landingPad() == 0) {
      return fixed(Decision.NO_LANDING_PAD, entry.range().start(), 0);
    }
    return routine instanceof Routine.Cxx cxx && !entry.actions().isEmpty()
        ? new CallSitePlan.Typed(entry, cxx.library(), new AddressTable<>())
        : fixed(Decision.CLEANUP, entry.range().start(), entry.landingPad());
  }

  private static CallSitePlan fixed(Decision decision, long callSite, long landingPad) {
    return new CallSitePlan.Fixed(FrameAction.of(decision, callSite, landingPad, 0));
  }

  private long routineOf(FrameDescription frame) {
    return frame.personality().orElseThrow().resolve(memory, isa.wordSize());
  }

  private FrameAction askGuest(FrameDescription frame) {
    return FrameAction.askGuest(routineOf(frame));
  }

  private Routine routineAt(long address) {
    Optional<String> name = code.symbolAt(address).map(Symbol::name);
    if (name.equals(Optional.of(AbiFunction.CXX_PERSONALITY.symbol()))) {
      return new Routine.Cxx(CxxLibrary.at(code, address));
    }
    Optional<LoadedObject> nameless = code.objectAt(address).filter(object -> name.isEmpty());
    // glibc's shared library has a forwarder to the C routine, and no symbol for it.
    if (name.equals(Optional.of(AbiFunction.C_PERSONALITY.symbol()))
        || nameless.filter(StackBase::isCLibrary).isPresent()) {
      return new Routine.C();
    }
    if (nameless.filter(object -> !AbiFunction.GET_LSDA.isNamedIn(object)).isPresent()) {
      throw new StowawayException(
          "an exception reached %s, which has its own unwinder with no symbols to intercept; do not strip it, or use --scheme stock"
              .formatted(nameless.get().name()));
    }
    return new Routine.Other();
  }

  /** Whether matching would call a virtual function that the program has overridden. */
  private boolean hasOwnRules(CallSite entry, long thrown) {
    List<Long> named = new ArrayList<>();
    for (Action action : entry.actions()) {
      if (action instanceof Action.Catch handler && handler.typeInfo() != 0) {
        named.add(handler.typeInfo());
      } else if (action instanceof Action.Specification list) {
        named.addAll(list.typeInfos());
      }
    }
    if (!named.isEmpty() && isCxx(thrown)) {
      named.add(thrown);
    }
    return !named.stream().allMatch(types::isStandard);
  }

  private FrameAction followActions(CallSitePlan.Typed plan, long thrown) {
    return firstAction(
        plan.entry(),
        handler -> tryHandler(plan, handler, thrown),
        specification -> allows(plan, specification, thrown));
  }

  private static FrameAction firstAction(
      CallSite entry,
      Function<Action.Catch, Optional<FrameAction>> handlers,
      Predicate<Action.Specification> allows) {
    long start = entry.range().start();
    boolean cleanup = false;
    for (Action action : entry.actions()) {
      if (action instanceof Action.Catch handler) {
        Optional<FrameAction> caught = handlers.apply(handler);
        if (caught.isPresent()) {
          return caught.get();
        }
      } else if (action instanceof Action.Specification list && !allows.test(list)) {
        return new FrameAction(
            Decision.UNEXPECTED,
            start,
            entry.landingPad(),
            list.selector(),
            "",
            Optional.empty(),
            Optional.of(list),
            0);
      }
      cleanup |= action instanceof Action.Cleanup;
    }
    return FrameAction.of(
        cleanup ? Decision.CLEANUP : Decision.NO_MATCH, start, entry.landingPad(), 0);
  }

  private Optional<FrameAction> tryHandler(
      CallSitePlan.Typed plan, Action.Catch handler, long thrown) {
    String name = "";
    Optional<Adjustment> adjustment = Optional.empty();
    if (handler.typeInfo() != 0) {
      TypeInfo caught = types.read(handler.typeInfo());
      name = caught.name();
      adjustment =
          isCxx(thrown) ? plan.matcher().match(caught, types.read(thrown)) : Optional.empty();
      if (adjustment.isEmpty() && !isPlaceholderFor(thrown, name)) {
        return Optional.empty();
      }
    }
    return Optional.of(handled(plan.entry(), handler, name, adjustment));
  }

  private static FrameAction handled(
      CallSite entry, Action.Catch handler, String type, Optional<Adjustment> adjustment) {
    return new FrameAction(
        Decision.HANDLER,
        entry.range().start(),
        entry.landingPad(),
        handler.selector(),
        type,
        adjustment,
        Optional.empty(),
        0);
  }

  private boolean allows(CallSitePlan.Typed plan, Action.Specification specification, long thrown) {
    if (!isCxx(thrown)) {
      // As in libstdc++: with no type to compare, only throw() stops the exception.
      return !specification.typeInfos().isEmpty();
    }
    TypeInfo type = types.read(thrown);
    return specification.typeInfos().stream()
        .anyMatch(allowed -> plan.matcher().match(types.read(allowed), type).isPresent());
  }

  private static boolean isPlaceholderFor(long thrown, String name) {
    return (thrown == FOREIGN && name.equals(FOREIGN_PLACEHOLDER))
        || (thrown == FORCED && name.equals(FORCED_PLACEHOLDER));
  }

  public static boolean isCxx(long thrown) {
    return thrown != FOREIGN && thrown != FORCED;
  }
}
