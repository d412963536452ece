package dev.stowaway.emulator.machine;

import dev.stowaway.abi.Limits;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Mapping;
import dev.stowaway.emulator.memory.Pages;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Calls a function of the guest on a second CPU, with copies of the pages that it touches. The
 * guest itself is only read. A call that makes a system call, traps or runs long has no result.
 */
public final class DryRun implements AutoCloseable {
  private static final long MAX_INSTRUCTIONS = 200_000;
  private static final int MAX_PAGES = 128;

  /** Clears the red zone of x86-64, and keeps every ISA's alignment. */
  private static final int STACK_GAP = 256;

  private final Hardware original;
  private final Hardware copy;
  private final List<Long> pages = new ArrayList<>();

  DryRun(Hardware original) {
    this.original = original;
    copy = new Hardware(original.cpu.isa(), Limits.DEFAULT);
  }

  /**
   * The start of the string that a function returns a pointer to, as the running thread sees it.
   */
  public Optional<byte[]> stringFrom(long function, long argument, int most) {
    Cpu cpu = copy.cpu;
    long fresh = cpu.saveContext();
    try {
      long stack = (original.cpu.stackPointer() - STACK_GAP) & -STACK_GAP;
      boolean possible = addPage(stack - 1);
      // A fault may leave an instruction half done, so the call starts again with one page more.
      while (possible) {
        cpu.loadContext(fresh);
        Stop stop = attempt(function, argument, stack);
        if (cpu.registers().pc() == 0) {
          return string(cpu.registers().get(cpu.isa().calls().result()), most);
        }
        possible =
            (stop == Stop.BAD_ACCESS || stop == Stop.BAD_JUMP)
                && (addPage(cpu.faultAddress()) || addPage(cpu.faultAddress() + Long.BYTES * 8));
      }
      return Optional.empty();
    } finally {
      cpu.restoreContext(fresh);
      pages.forEach(page -> copy.space.unmap(page, page + Pages.SIZE));
      pages.clear();
    }
  }

  /** The function returns to address 0, where the CPU stops. */
  private Stop attempt(long function, long argument, long stack) {
    for (long page : pages) {
      copy.space.memory().load(page, original.space.memory().readStructure(page, Pages.SIZE));
    }
    Cpu cpu = copy.cpu;
    Isa isa = cpu.isa();
    OptionalInt link = isa.calls().linkRegister();
    if (link.isPresent()) {
      cpu.registers().set(link.getAsInt(), isa.modeBits());
      cpu.setStackPointer(stack);
    } else {
      copy.space.memory().write(stack - isa.wordSize(), isa.wordSize(), 0);
      cpu.setStackPointer(stack - isa.wordSize());
    }
    if (copy.type.linux().isPresent()) {
      cpu.setThreadPointer(original.cpu.threadPointer());
    }
    cpu.registers().set(isa.calls().arguments().get(0), argument);
    cpu.registers().jump(function);
    return cpu.run(MAX_INSTRUCTIONS);
  }

  private boolean addPage(long address) {
    long page = Pages.floor(address);
    Optional<Mapping> mapping = original.space.mappingAt(page);
    return pages.size() < MAX_PAGES
        && mapping.isPresent()
        && original.space.memory().allows(page, Pages.READ)
        && copy.space.isFree(page, page + Pages.SIZE)
        && copy.space.tryMap(
            page, page + Pages.SIZE, mapping.get().protection(), Mapping.Origin.anonymous(""))
        && pages.add(page);
  }

  private Optional<byte[]> string(long address, int most) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (long at = address; bytes.size() < most; at++) {
      GuestMemory memory = (pages.contains(Pages.floor(at)) ? copy : original).space.memory();
      if (!memory.allows(at, Pages.READ)) {
        return Optional.empty();
      }
      int next = (int) memory.read(at, 1);
      if (next == 0) {
        break;
      }
      bytes.write(next);
    }
    return Optional.of(bytes.toByteArray());
  }

  @Override
  public void close() {
    copy.destroy();
  }
}
