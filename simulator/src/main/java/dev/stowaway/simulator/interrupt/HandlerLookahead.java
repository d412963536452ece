package dev.stowaway.simulator.interrupt;

import dev.stowaway.abi.event.BreakerEvent.Obstacle;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.rtti.TypeInfoReader;
import dev.stowaway.emulator.disassembly.Disassembler;
import dev.stowaway.unwinder.frames.StackFrame;
import dev.stowaway.unwinder.frames.StackInspector;
import dev.stowaway.unwinder.personality.FrameAction;
import dev.stowaway.unwinder.personality.Personality;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;

/**
 * Looks ahead in the exception tables for the handler that a throw from a poll point would reach.
 */
final class HandlerLookahead {
  private static final String INTERRUPT_TYPE = "N8stowaway9InterruptE";
  private static final String CLANG_TERMINATE = "__clang_call_terminate";
  private static final int PAD_BYTES = 16;

  private enum Meeting {
    NOTHING,
    HANDLER,
    NOEXCEPT,
    NO_UNWIND_ENTRY
  }

  private final Guest guest;
  private final StackInspector inspector;
  private final Map<Long, Boolean> terminatingPads = new HashMap<>();

  HandlerLookahead(Guest guest, StackInspector inspector) {
    this.guest = guest;
    this.inspector = inspector;
  }

  /** For a callback, which may throw any type: so any handler may be the right one. */
  Optional<Obstacle> forAnyType() {
    return switch (search(type -> true)) {
      case NOEXCEPT -> Optional.of(Obstacle.NOEXCEPT);
      case NO_UNWIND_ENTRY -> Optional.of(Obstacle.NO_UNWIND_ENTRY);
      case NOTHING, HANDLER -> Optional.empty();
    };
  }

  /** For {@code stowaway::Interrupt}, which has no base class. */
  Optional<Obstacle> forInterrupt() {
    TypeInfoReader types = new TypeInfoReader(guest.memory(), guest.isa());
    return switch (search(type -> type == 0 || types.name(type).endsWith(INTERRUPT_TYPE))) {
      case NOEXCEPT -> Optional.of(Obstacle.NOEXCEPT);
      case NO_UNWIND_ENTRY -> Optional.of(Obstacle.NO_UNWIND_ENTRY);
      case NOTHING -> Optional.of(Obstacle.NO_HANDLER);
      case HANDLER -> Optional.empty();
    };
  }

  private Meeting search(LongPredicate catches) {
    Meeting[] met = {Meeting.NOTHING};
    long innermost = guest.registers().pc();
    inspector.walk(
        guest.registers(),
        frame -> {
          // The innermost function has not begun, or stands in a system call.
          met[0] = frame.pc() == innermost ? Meeting.NOTHING : examine(frame, catches);
          return met[0] == Meeting.NOTHING;
        });
    return met[0];
  }

  private Meeting examine(StackFrame frame, LongPredicate catches) {
    if (frame.description().isEmpty()) {
      return Meeting.NO_UNWIND_ENTRY;
    }
    if (isNothrowNew(frame)) {
      return Meeting.NOEXCEPT;
    }
    FrameAction action =
        new Personality(guest.isa(), guest.memory(), inspector.code())
            .lookAhead(frame.description().get(), frame.pc(), catches);
    return switch (action.decision()) {
      case HANDLER -> terminates(action.landingPad()) ? Meeting.NOEXCEPT : Meeting.HANDLER;
      case TERMINATE, UNEXPECTED -> Meeting.NOEXCEPT;
      default -> Meeting.NOTHING;
    };
  }

  /** Clang compiles noexcept to a {@code catch (...)} whose pad goes straight to a helper. */
  private boolean terminates(long landingPad) {
    return guest.code().symbol(CLANG_TERMINATE).isPresent()
        && terminatingPads.computeIfAbsent(landingPad, this::callsTerminateFirst);
  }

  private boolean callsTerminateFirst(long landingPad) {
    long modeBits =
        guest.code().symbolAt(landingPad).map(Symbol::pointer).orElse(0L) & guest.isa().modeBits();
    try (Disassembler disassembler = Disassembler.of(guest.isa())) {
      return disassembler
          .disassemble(guest.memory().readBytes(landingPad, PAD_BYTES), landingPad | modeBits)
          .stream()
          .flatMapToLong(instruction -> instruction.target().stream())
          .limit(1)
          .anyMatch(target -> guest.code().nameAt(target).equals(CLANG_TERMINATE));
    }
  }

  /** It calls the throwing form under a {@code catch (...)}, which would swallow the interrupt. */
  private boolean isNothrowNew(StackFrame frame) {
    String name = guest.code().nameAt(frame.pc());
    return List.of("_Znw", "_Zna").stream().anyMatch(name::startsWith)
        && name.contains("St9nothrow_t");
  }
}
