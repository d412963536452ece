package dev.stowaway.simulator.benchmark;

import com.github.unidbg.arm.backend.unicorn.Unicorn;
import com.sun.jna.NativeLibrary;
import com.sun.jna.ptr.LongByReference;
import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.abi.elf.MappedElf;
import dev.stowaway.abi.elf.Segment;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.machine.HostSupport;
import dev.stowaway.emulator.unicorn.NativeLibraries;
import java.nio.file.Path;
import java.util.function.LongBinaryOperator;
import unicorn.Arm64Const;
import unicorn.UnicornConst;
import unicorn.X86Const;

/** The same Unicorn libraries with no hook and no kernel, which can only call a pure function. */
record BareUnicorn(MappedElf program, LongBinaryOperator caller) {
  private static final long PAGE = 4096;
  private static final long STACK = 0x7000_0000;
  private static final long STACK_SIZE = 1 << 20;
  private static final int ALL = UnicornConst.UC_PROT_ALL;

  /** A function returns to the ELF header, where the run ends. */
  private static final long STACK_POINTER = STACK + STACK_SIZE - 24;

  static BareUnicorn load(Path file) {
    ElfImage image = ElfImage.read(file);
    AddressRange extent = image.extent();
    long start = extent.start() & -PAGE;
    byte[] memory = new byte[(int) ((extent.end() - start + PAGE - 1) & -PAGE)];
    for (Segment segment : image.segments()) {
      if (segment.type() == Segment.PT_LOAD) {
        byte[] bytes = image.bytes(segment);
        System.arraycopy(bytes, 0, memory, (int) (segment.vaddr() - start), bytes.length);
      }
    }
    return new BareUnicorn(
        new MappedElf(image, 0),
        image.isa() == Isa.ARM64 ? arm64(start, memory) : x64(start, memory));
  }

  long call(String function, long argument) {
    return caller.applyAsLong(program.symbol(function).orElseThrow().address(), argument);
  }

  private static LongBinaryOperator arm64(long start, byte[] memory) {
    HostSupport.problem(Isa.ARM64); // Loads the binding's library.
    Unicorn cpu = new Unicorn(UnicornConst.UC_ARCH_ARM64, UnicornConst.UC_MODE_ARM);
    cpu.mem_map(start, memory.length, ALL);
    cpu.mem_write(start, memory);
    cpu.mem_map(STACK, STACK_SIZE, ALL);
    cpu.reg_write(Arm64Const.UC_ARM64_REG_CPACR_EL1, 3 << 20); // Lets it use vector registers.
    return (function, argument) -> {
      cpu.reg_write(Arm64Const.UC_ARM64_REG_SP, STACK_POINTER & -16);
      cpu.reg_write(Arm64Const.UC_ARM64_REG_LR, start);
      cpu.reg_write(Arm64Const.UC_ARM64_REG_X0, argument);
      cpu.emu_start(function, start, 0, 0);
      return cpu.reg_read(Arm64Const.UC_ARM64_REG_X0);
    };
  }

  private static LongBinaryOperator x64(long start, byte[] memory) {
    NativeLibrary library = NativeLibraries.open("libunicorn.so.2");
    LongByReference word = new LongByReference();
    invoke(library, "uc_open", UnicornConst.UC_ARCH_X86, UnicornConst.UC_MODE_64, word);
    long cpu = word.getValue();
    invoke(library, "uc_mem_map", cpu, start, (long) memory.length, ALL);
    invoke(library, "uc_mem_write", cpu, start, memory, (long) memory.length);
    invoke(library, "uc_mem_map", cpu, STACK, STACK_SIZE, ALL);
    invoke(library, "uc_mem_write", cpu, STACK_POINTER, new LongByReference(start), 8L);
    return (function, argument) -> {
      invoke(
          library,
          "uc_reg_write",
          cpu,
          X86Const.UC_X86_REG_RSP,
          new LongByReference(STACK_POINTER));
      invoke(library, "uc_reg_write", cpu, X86Const.UC_X86_REG_RDI, new LongByReference(argument));
      invoke(library, "uc_emu_start", cpu, function, start, 0L, 0L);
      invoke(library, "uc_reg_read", cpu, X86Const.UC_X86_REG_RAX, word);
      return word.getValue();
    };
  }

  private static void invoke(NativeLibrary library, String function, Object... arguments) {
    int error = library.getFunction(function).invokeInt(arguments);
    if (error != UnicornConst.UC_ERR_OK) {
      throw new IllegalStateException(function + " failed with error " + error);
    }
  }
}
