package dev.stowaway.unwinder.hooks;

import static dev.stowaway.unwinder.hooks.TinyProgram.D8;
import static dev.stowaway.unwinder.hooks.TinyProgram.FRAME_SIZE;
import static dev.stowaway.unwinder.hooks.TinyProgram.Function.CATCHES;
import static dev.stowaway.unwinder.hooks.TinyProgram.Function.CLEANS_UP;
import static dev.stowaway.unwinder.hooks.TinyProgram.Function.NOEXCEPT;
import static dev.stowaway.unwinder.hooks.TinyProgram.Function.NO_UNWIND_ENTRY;
import static dev.stowaway.unwinder.hooks.TinyProgram.Function.OUTERMOST;
import static dev.stowaway.unwinder.hooks.TinyProgram.Function.PLAIN;
import static dev.stowaway.unwinder.hooks.TinyProgram.Function.SIGNS_AND_CATCHES;
import static dev.stowaway.unwinder.hooks.TinyProgram.LR;
import static dev.stowaway.unwinder.hooks.TinyProgram.SAVED_AT;
import static dev.stowaway.unwinder.hooks.TinyProgram.SP;
import static dev.stowaway.unwinder.hooks.TinyProgram.X19;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.UnwindEvent.BlockedWalk;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.unwinder.builtin.RaSlot;
import dev.stowaway.unwinder.hooks.TinyProgram.Function;
import dev.stowaway.unwinder.record.AccessListener;
import dev.stowaway.unwinder.record.Meter;
import dev.stowaway.unwinder.record.Observers;
import dev.stowaway.unwinder.record.Operation;
import dev.stowaway.unwinder.scheme.Repair;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The rules of ra-slot, one at a time, with the test in the part of the compiled code. */
class RaSlotRuntimeTest {
  private static final long OBJECT_A = 0x10080;
  private static final long OBJECT_B = 0x11080;
  private static final long TYPE_A = 0xa000;
  private static final long TYPE_B = 0xb000;
  private static final long UNWIND_HEADER = -32;

  private final ArrayGuest guest = new ArrayGuest(new TinyProgram());
  private final Set<Repair> repairs = EnumSet.allOf(Repair.class);
  private RuntimeHooks hooks;
  private final Meter meter = new Meter();
  private final List<BlockedWalk> warnings = new ArrayList<>();
  private Function current = OUTERMOST;

  @BeforeEach
  void start() {
    TinyProgram.writeTables(guest);
    guest.set(SP, ArrayGuest.STACK_TOP - FRAME_SIZE);
    Observers observers =
        new Observers(EventSink.NONE, meter, AccessListener.NONE, warnings::add, () -> {});
    hooks =
        new RuntimeHooks(
            guest,
            Limit.WALK_DEPTH.usual(),
            () -> new ExceptionRuntime(hooks, new RaSlot(repairs), observers));
  }

  @Test
  void aRecordMovesFromSlotToSlot() {
    long catcher = enter(CATCHES);
    long cleaner = enter(CLEANS_UP);
    enter(PLAIN);

    raise(OBJECT_A, TYPE_A, CLEANS_UP);
    long record = word(cleaner);
    assertThat(words(record, 3))
        .containsExactly(OBJECT_A + UNWIND_HEADER, CATCHES.afterCall(), cleaner);
    assertThat(word(catcher)).isEqualTo(OUTERMOST.afterCall());

    guest.set(LR, CLEANS_UP.landingPad() + 4);
    jumpTo("_Unwind_Resume");
    landedIn(CATCHES);
    assertThat(word(cleaner)).isEqualTo(CATCHES.afterCall());
    assertThat(word(catcher)).isEqualTo(record);

    assertThat(call("__cxa_begin_catch", guest.get(0))).isEqualTo(OBJECT_A);
    endCatchFreeing(OBJECT_A);
    assertThat(word(catcher)).isEqualTo(OUTERMOST.afterCall());
    assertThat(List.of(meter.stashes(), meter.restores(), liveRecords()))
        .containsExactly(2L, 2L, 0L);
  }

  @Test
  void aLandingPadGetsItsFramesRegisters() {
    enter(CATCHES);
    long stackPointer = guest.get(SP);
    guest.set(X19, 19);
    guest.set(D8, 8);
    enter(PLAIN);
    guest.set(X19, -1);
    guest.set(D8, -1);

    raise(OBJECT_A, TYPE_A, CATCHES);

    assertThat(List.of(guest.get(SP), guest.get(X19), guest.get(D8), guest.get(1)))
        .containsExactly(stackPointer, 19L, 8L, 1L);
  }

  @Test
  void endCatchUnlinksTheCaughtRecordFromUnderANewerOne() {
    long slot = enter(CATCHES);
    raiseAndCatch(OBJECT_A, TYPE_A);
    raise(OBJECT_B, TYPE_B, CATCHES);
    long newer = word(slot);

    endCatchFreeing(OBJECT_A);

    assertThat(word(slot)).isEqualTo(newer);
    assertThat(words(newer, 2)).containsExactly(OBJECT_B + UNWIND_HEADER, OUTERMOST.afterCall());
    assertThat(call("_ZSt19uncaught_exceptionsv")).isEqualTo(1);
  }

  @Test
  void aRethrowLeavesTheExceptionCurrentUntilItsHandlerEnds() {
    enter(CATCHES);
    raiseAndCatch(OBJECT_A, TYPE_A);
    enter(CLEANS_UP);

    call("__cxa_rethrow");
    landedIn(CLEANS_UP);

    assertThat(call("__cxa_current_exception_type")).isEqualTo(TYPE_A);
    assertThat(call("_ZSt19uncaught_exceptionsv")).isEqualTo(1);
    assertThat(liveRecords()).isEqualTo(2);
  }

  @Test
  void aTailCalledEndCatchRestoresTheLinkRegisterAndNotTheDeadSlot() {
    long slot = enter(SIGNS_AND_CATCHES);
    raise(OBJECT_A, TYPE_A, SIGNS_AND_CATCHES);
    call("__cxa_begin_catch", guest.get(0));
    long signed = word(slot);
    long record = guest.isa().stripSignature(signed);
    assertThat(signed).isEqualTo(guest.sign(record, slot + 8, SigningKey.A));

    guest.set(SP, guest.get(SP) + FRAME_SIZE);
    guest.set(LR, record);
    jumpTo("__cxa_end_catch");

    assertThat(guest.get(LR)).isEqualTo(OUTERMOST.afterCall());
    assertThat(word(slot)).isEqualTo(signed);
  }

  @Test
  void aReturnIntoARecordGoesOnToTheDisplacedAddress() {
    long slot = enter(CATCHES);
    raiseAndCatch(OBJECT_A, TYPE_A);

    guest.jump(word(slot));
    guest.run();

    assertThat(guest.pc()).isEqualTo(OUTERMOST.afterCall());
    assertThat(liveRecords()).isZero();
  }

  @Test
  void aFrameWithNoUnwindEntryIsReportedOnceIfItsCodeIsNotRead() {
    repairs.remove(Repair.SCAN_STACK);
    guest.write(NO_UNWIND_ENTRY.afterCall() - 4, 4, 0xd63f0000L); // blr x0
    enter(CATCHES);
    raiseAndCatch(OBJECT_A, TYPE_A);
    enter(NO_UNWIND_ENTRY);
    enter(PLAIN);

    assertThat(call("__cxa_current_exception_type")).isZero();
    assertThat(call("__cxa_current_exception_type")).isZero();
    assertThat(warnings).extracting(BlockedWalk::function).containsExactly("NO_UNWIND_ENTRY");
  }

  @Test
  void aFrameWithNoUnwindEntryIsPassedByReadingItsEpilogue() {
    guest.write(NO_UNWIND_ENTRY.afterCall(), 4, 0xf9400ffeL); // ldr x30, [sp, #24]
    guest.write(NO_UNWIND_ENTRY.afterCall() + 4, 4, 0x910083ffL); // add sp, sp, #32
    guest.write(NO_UNWIND_ENTRY.afterCall() + 8, 4, 0xd65f03c0L); // ret
    enter(CATCHES);
    raiseAndCatch(OBJECT_A, TYPE_A);
    enter(NO_UNWIND_ENTRY);
    enter(PLAIN);

    assertThat(call("__cxa_current_exception_type")).isEqualTo(TYPE_A);
    assertThat(meter.total(cost -> cost.threadLocalAccesses)).isZero();
  }

  @Test
  void aFrameWithNoUnwindEntryIsNotReportedWhenEveryRecordWasSeen() {
    repairs.removeAll(Set.of(Repair.SCAN_STACK, Repair.CACHED_COUNTS));
    enter(NO_UNWIND_ENTRY);
    enter(CATCHES);
    raiseAndCatch(OBJECT_A, TYPE_A);

    assertThat(call("_ZSt19uncaught_exceptionsv")).isZero();
    assertThat(warnings).isEmpty();
  }

  @Test
  void anIdleProcessAnswersWithoutAWalk() {
    enter(PLAIN);
    call("_ZSt19uncaught_exceptionsv");
    assertThat(meter.cost(Operation.QUERY).framesWalked).isZero();

    repairs.remove(Repair.IDLE_SHORTCUT);
    call("_ZSt19uncaught_exceptionsv");
    assertThat(meter.cost(Operation.QUERY).framesWalked).isEqualTo(3);
  }

  @Test
  void theTerminateHandlerSeesACurrentException() {
    enter(CATCHES);
    enter(NOEXCEPT);
    call("__cxa_throw", OBJECT_A, TYPE_A, 0);
    assertThat(guest.pc()).isEqualTo(TinyProgram.addressOf("_ZSt13get_terminatev"));

    guest.set(0, PLAIN.start());
    guest.jump(guest.get(LR));
    guest.run();
    assertThat(guest.pc()).isEqualTo(PLAIN.start());

    prologue(PLAIN);
    assertThat(call("__cxa_current_exception_type")).isEqualTo(TYPE_A);
    assertThat(call("_ZSt19uncaught_exceptionsv")).isZero();
  }

  @Test
  void aCyclicChainIsANamedError() {
    long slot = enter(CATCHES);
    raiseAndCatch(OBJECT_A, TYPE_A);
    guest.write(word(slot) + 8, 8, word(slot));

    repairs.remove(Repair.CACHED_COUNTS);

    assertThatThrownBy(() -> call("_ZSt19uncaught_exceptionsv"))
        .isInstanceOf(StowawayException.class)
        .hasMessageContaining("cycle");
  }

  /** Calls a function and runs its prologue. Returns its return-address slot. */
  private long enter(Function callee) {
    guest.set(LR, current.afterCall());
    return prologue(callee);
  }

  private long prologue(Function function) {
    long cfa = guest.get(SP);
    if (function == SIGNS_AND_CATCHES) {
      guest.set(LR, guest.sign(guest.get(LR), cfa, SigningKey.A));
    }
    SAVED_AT.forEach((register, offset) -> guest.write(cfa + offset, 8, guest.get(register)));
    guest.set(SP, cfa - FRAME_SIZE);
    current = function;
    return cfa + SAVED_AT.get(LR);
  }

  private long call(String symbol, long... arguments) {
    for (int i = 0; i < arguments.length; i++) {
      guest.set(i, arguments[i]);
    }
    guest.set(LR, current.afterCall());
    jumpTo(symbol);
    return guest.get(0);
  }

  private void jumpTo(String symbol) {
    guest.jump(TinyProgram.addressOf(symbol));
    guest.run();
  }

  private void raise(long object, long type, Function lands) {
    call("__cxa_throw", object, type, 0);
    landedIn(lands);
  }

  private void raiseAndCatch(long object, long type) {
    raise(object, type, CATCHES);
    call("__cxa_begin_catch", guest.get(0));
  }

  private void landedIn(Function function) {
    assertThat(guest.pc()).isEqualTo(function.landingPad());
    current = function;
  }

  private void endCatchFreeing(long object) {
    assertThat(call("__cxa_end_catch")).isEqualTo(object);
    assertThat(guest.pc()).isEqualTo(TinyProgram.addressOf("__cxa_free_exception"));
  }

  private long word(long address) {
    return guest.read(address, 8);
  }

  private List<Long> words(long address, int count) {
    List<Long> words = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      words.add(word(address + 8L * i));
    }
    return words;
  }

  private long liveRecords() {
    return hooks.arena().liveRecords(guest);
  }
}
