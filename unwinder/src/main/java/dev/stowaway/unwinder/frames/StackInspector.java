package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.guest.CodeMap;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.unwinder.frames.StackFrame.SavedRegister;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Looks at stacks for traces and reports, and changes nothing. */
public final class StackInspector {
  private final Supplier<UnwindTables> tables;
  private final ToLongFunction<FrameCursor> returnAddresses;

  public StackInspector(
      Supplier<UnwindTables> tables, ToLongFunction<FrameCursor> returnAddresses) {
    this.tables = tables;
    this.returnAddresses = returnAddresses;
  }

  /** For a guest on its own runtime, whose slots hold nothing but return addresses. */
  public static StackInspector plain(Guest guest) {
    Supplier<UnwindTables> current =
        new Supplier<>() {
          private UnwindTables last = new UnwindTables(guest, guest.memory(), guest.code());

          @Override
          public UnwindTables get() {
            if (last.code() != guest.code()) {
              last = new UnwindTables(guest, guest.memory(), guest.code());
            }
            return last;
          }
        };
    return new StackInspector(current, frame -> slotValue(current.get(), frame));
  }

  /** The code that frames can lie in, the runtime's own included. */
  public CodeMap code() {
    return tables.get().code();
  }

  /** Shows a thread's frames to a visitor, innermost first, for as long as it returns true. */
  public void walk(Registers registers, Predicate<StackFrame> visitor) {
    UnwindTables current = tables.get();
    try {
      FrameCursor cursor = FrameCursor.at(current, registers, new Cost());
      if (current.isa == Isa.CORTEX_M) {
        // An interrupt comes in a prologue too, and a task's base is a return address with no call.
        cursor.readingCode(value -> false);
      }
      while (cursor.isDescribed() || cursor.isBlocked()) {
        long returnAddress = cursor.isDescribed() ? returnAddresses.applyAsLong(cursor) : 0;
        if (!visitor.test(frameAt(current, cursor, returnAddress)) || returnAddress == 0) {
          return;
        }
        cursor.step(returnAddress);
      }
    } catch (StowawayException damaged) {
      // A damaged stack is shown as far as it can be read; the run itself reports the damage.
    }
  }

  /** The mangled names of a thread's innermost functions. */
  public List<String> backtrace(Registers registers, int limit) {
    List<String> names = new ArrayList<>();
    walk(registers, frame -> names.add(code().nameAt(frame.pc())) && names.size() < limit);
    return names;
  }

  private static StackFrame frameAt(UnwindTables tables, FrameCursor cursor, long returnAddress) {
    if (!cursor.isDescribed()) {
      return new StackFrame(
          cursor.pc(), cursor.stackPointer(), 0, Optional.empty(), 0, 0, 0, List.of());
    }
    List<SavedRegister> saved = new ArrayList<>();
    for (int register : cursor.registersWithRules()) {
      long address = cursor.addressOfSaved(register);
      if (address != 0) {
        long value = tables.memory.read(address, tables.isa.sizeOf(register));
        saved.add(new SavedRegister(register, address, value));
      }
    }
    return new StackFrame(
        cursor.pc(),
        cursor.stackPointer(),
        cursor.cfa(),
        Optional.of(cursor.description()),
        cursor.slot(),
        slotValue(tables, cursor),
        tables.isa.stripSignature(returnAddress),
        List.copyOf(saved));
  }

  private static long slotValue(UnwindTables tables, FrameCursor cursor) {
    long slot = cursor.slot();
    return slot == 0
        ? cursor.unsavedReturnAddress()
        : tables.memory.read(slot, tables.isa.wordSize());
  }
}
