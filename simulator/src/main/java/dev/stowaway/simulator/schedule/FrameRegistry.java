package dev.stowaway.simulator.schedule;

import dev.stowaway.abi.guest.FunctionEntry;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.isa.CallingConvention;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Makes libgcc sort a static program's FDEs before {@code main}, by looking one up. Otherwise the
 * first throw does that (init_object, in unwind-dw2-fde.c), and every run of a search repeats those
 * millions of instructions. Before the first choice they are recorded once and played back.
 */
final class FrameRegistry {
  /** Room for a {@code dwarf_eh_bases}, which keeps the stack aligned. */
  private static final int SCRATCH = 64;

  private final Guest guest;
  private final Symbol main;
  private final Symbol findFde;
  private final Map<Integer, Long> saved = new HashMap<>();
  private boolean begun;

  private FrameRegistry(Guest guest, Symbol main, Symbol findFde) {
    this.guest = guest;
    this.main = main;
    this.findFde = findFde;
  }

  static void sortBeforeMain(Guest guest) {
    LoadedObject program = guest.code().objects().get(0);
    Optional<Symbol> main = program.symbol("main");
    Optional<Symbol> findFde = program.symbol("_Unwind_Find_FDE");
    if (main.isPresent() && findFde.isPresent()) {
      guest.observe(
          main.get().address(), new FrameRegistry(guest, main.get(), findFde.get())::atMain);
    }
  }

  /** The lookup returns to the start of {@code main}, which then gets its registers back. */
  private void atMain() {
    Registers registers = guest.registers();
    if (begun) {
      saved.forEach(registers::set);
      saved.clear();
      return;
    }
    begun = true;
    CallingConvention calls = guest.isa().calls();
    int stackPointer = guest.isa().registers().stackPointer();
    calls.arguments().forEach(each -> saved.put(each, registers.get(each)));
    saved.put(stackPointer, registers.get(stackPointer));
    long below = registers.get(stackPointer) - SCRATCH;
    registers.set(stackPointer, below);
    if (calls.linkRegister().isPresent()) {
      int link = calls.linkRegister().getAsInt();
      saved.put(link, registers.get(link));
      registers.set(link, main.pointer());
    } else {
      guest.memory().write(below, guest.isa().wordSize(), main.pointer());
    }
    new FunctionEntry(guest)
        .divert(findFde.pointer(), main.address(), below + guest.isa().wordSize());
  }
}
