package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.AddressTable;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.event.UnwindEvent.Decision;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.MemoryReader;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.lsda.Action;
import dev.stowaway.abi.lsda.CallSite;
import dev.stowaway.abi.lsda.Lsda;
import dev.stowaway.abi.rtti.Adjustment;
import dev.stowaway.abi.rtti.CatchMatcher;
import dev.stowaway.abi.rtti.TypeIdentity;
import dev.stowaway.abi.rtti.TypeInfo;
import dev.stowaway.abi.rtti.TypeInfoReader;
import java.util.Optional;

/**
 * The personality routines of C++ and C (Itanium C++ ABI, exception handling, section 2.5). A
 * finding depends only on the call site and the thrown type, so both phases ask the same question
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

  private final Isa isa;
  private final MemoryReader memory;
  private final CodeMap code;
  private final TypeInfoReader types;
  private final CatchMatcher matcher;

  Personality(Isa isa, MemoryReader memory, CodeMap code, TypeIdentity identity) {
    this.isa = isa;
    this.memory = memory;
    this.code = code;
    types = new TypeInfoReader(memory, isa);
    matcher = new CatchMatcher(identity);
  }

  /** The mangled name of a thrown type; empty if it is not a C++ type. */
  public String nameOf(long thrown) {
    return isCxx(thrown) ? types.read(thrown).name() : "";
  }

  /** Whether the exception specification that {@code violator} broke at a call allows a type. */
  public boolean specificationAllows(long pc, long violator, long thrown) {
    return code.describe(pc)
        .flatMap(description -> decide(plan(description, pc), violator).violated())
        .filter(specification -> isCxx(thrown) && allows(specification, thrown))
        .isPresent();
  }

  Finding examine(FramePlan frame, long pc, long thrown) {
    if (frame.callSite == null) {
      frame.callSite = plan(frame.description, pc);
    }
    return decide(frame.callSite, thrown);
  }

  private CallSitePlan plan(FrameDescription description, long pc) {
    if (description.personality().isEmpty()) {
      return fixed(Decision.NO_TABLE, 0, 0);
    }
    boolean cxx = isCxxFunction(description);
    if (description.lsda().isEmpty()) {
      return fixed(Decision.NO_TABLE, 0, 0);
    }
    Optional<CallSite> found = Lsda.read(memory, isa, description).callSite(pc);
    if (found.isEmpty()) {
      return fixed(cxx ? Decision.TERMINATE : Decision.NO_LANDING_PAD, 0, 0);
    }
    CallSite entry = found.get();
    if (entry.landingPad() == 0) {
      return fixed(Decision.NO_LANDING_PAD, entry.range().start(), 0);
    }
    if (!cxx && !entry.actions().stream().allMatch(Action.Cleanup.class::isInstance)) {
      // C has no handlers, so the routine without a name is a private copy of that of C++.
      throw new StowawayException(
          "an exception reached a handler in %s, which has a copy of the C++ runtime with no symbols to intercept; do not strip it, or use --scheme stock"
              .formatted(code.objectAt(pc).orElseThrow().name()));
    }
    if (!cxx || entry.actions().isEmpty()) {
      return fixed(Decision.CLEANUP, entry.range().start(), entry.landingPad());
    }
    return new CallSitePlan.Typed(entry, new AddressTable<>());
  }

  private static CallSitePlan fixed(Decision decision, long callSite, long landingPad) {
    return new CallSitePlan.Fixed(Finding.of(decision, callSite, landingPad, 0));
  }

  private boolean isCxxFunction(FrameDescription description) {
    long routine = description.personality().orElseThrow().resolve(memory, isa.wordSize());
    // glibc's shared library has a forwarder to the C routine, and no symbol for it.
    String name =
        code.symbolAt(isa.instructionAddress(routine))
            .map(Symbol::name)
            .orElse(CxxLibrary.C_PERSONALITY);
    if (!name.equals(CxxLibrary.PERSONALITY) && !name.equals(CxxLibrary.C_PERSONALITY)) {
      throw new StowawayException(
          "an exception reached %s, whose personality routine %s is not that of C++ or C; use --scheme stock"
              .formatted(code.nameAt(description.function().start()), name));
    }
    return name.equals(CxxLibrary.PERSONALITY);
  }

  private Finding decide(CallSitePlan plan, long thrown) {
    if (plan instanceof CallSitePlan.Fixed fixed) {
      return fixed.finding();
    }
    CallSitePlan.Typed typed = (CallSitePlan.Typed) plan;
    Finding finding = typed.byType().get(thrown);
    if (finding == null) {
      finding = followActions(typed.entry(), thrown);
      typed.byType().put(thrown, finding);
    }
    return finding;
  }

  private Finding followActions(CallSite entry, long thrown) {
    long start = entry.range().start();
    boolean cleanup = false;
    for (Action action : entry.actions()) {
      if (action instanceof Action.Catch handler) {
        Optional<Finding> caught = tryHandler(entry, handler, thrown);
        if (caught.isPresent()) {
          return caught.get();
        }
      } else if (action instanceof Action.Specification list && !allows(list, thrown)) {
        return new Finding(
            Decision.UNEXPECTED,
            start,
            entry.landingPad(),
            list.selector(),
            "",
            Optional.empty(),
            Optional.of(list));
      }
      cleanup |= action instanceof Action.Cleanup;
    }
    return Finding.of(cleanup ? Decision.CLEANUP : Decision.NO_MATCH, start, entry.landingPad(), 0);
  }

  private Optional<Finding> tryHandler(CallSite entry, Action.Catch handler, long thrown) {
    String name = "";
    Optional<Adjustment> adjustment = Optional.empty();
    if (handler.typeInfo() != 0) {
      TypeInfo caught = types.read(handler.typeInfo());
      name = caught.name();
      adjustment = isCxx(thrown) ? matcher.match(caught, types.read(thrown)) : Optional.empty();
      if (adjustment.isEmpty() && !isPlaceholderFor(thrown, name)) {
        return Optional.empty();
      }
    }
    return Optional.of(
        new Finding(
            Decision.HANDLER,
            entry.range().start(),
            entry.landingPad(),
            handler.selector(),
            name,
            adjustment,
            Optional.empty()));
  }

  private boolean allows(Action.Specification specification, long thrown) {
    if (!isCxx(thrown)) {
      // As in libstdc++: with no type to compare, only throw() stops the exception.
      return !specification.typeInfos().isEmpty();
    }
    TypeInfo type = types.read(thrown);
    return specification.typeInfos().stream()
        .anyMatch(allowed -> matcher.match(types.read(allowed), type).isPresent());
  }

  private static boolean isPlaceholderFor(long thrown, String name) {
    return (thrown == FOREIGN && name.equals(FOREIGN_PLACEHOLDER))
        || (thrown == FORCED && name.equals(FORCED_PLACEHOLDER));
  }

  private static boolean isCxx(long thrown) {
    return thrown != FOREIGN && thrown != FORCED;
  }
}
