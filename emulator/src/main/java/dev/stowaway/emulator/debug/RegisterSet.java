package dev.stowaway.emulator.debug;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.arm.CortexMCpu;
import dev.stowaway.emulator.arm64.Arm64Cpu;
import java.util.ArrayList;
import java.util.List;
import unicorn.Arm64Const;
import unicorn.ArmConst;
import unicorn.X86Const;

/**
 * All the registers of an ISA, in the groups and with the names that gdb requires (its manual,
 * "Standard Target Features").
 */
public final class RegisterSet {
  /** What a register holds. */
  public enum Kind {
    INTEGER,
    STACK_POINTER,
    PROGRAM_COUNTER,
    STATUS,
    FLOAT,
    VECTOR,
    /** The engine lacks it, and it always has one value. */
    FIXED
  }

  /**
   * One register.
   *
   * @param size in bytes
   * @param id the engine's number for it, or the value of a fixed one
   */
  public record Register(String feature, String name, int size, Kind kind, long id) {}

  private final List<Register> all = new ArrayList<>();
  private String feature = "";

  private RegisterSet() {}

  static List<Register> of(Isa isa) {
    RegisterSet set = new RegisterSet();
    switch (isa) {
      case X86_64 -> set.x64();
      case ARM64 -> set.arm64();
      case ARM -> set.arm();
      case CORTEX_M -> set.cortexM();
    }
    return List.copyOf(set.all);
  }

  private void x64() {
    feature = "i386.core";
    add("rax", 8, Kind.INTEGER, X86Const.UC_X86_REG_RAX);
    add("rbx", 8, Kind.INTEGER, X86Const.UC_X86_REG_RBX);
    add("rcx", 8, Kind.INTEGER, X86Const.UC_X86_REG_RCX);
    add("rdx", 8, Kind.INTEGER, X86Const.UC_X86_REG_RDX);
    add("rsi", 8, Kind.INTEGER, X86Const.UC_X86_REG_RSI);
    add("rdi", 8, Kind.INTEGER, X86Const.UC_X86_REG_RDI);
    add("rbp", 8, Kind.INTEGER, X86Const.UC_X86_REG_RBP);
    add("rsp", 8, Kind.STACK_POINTER, X86Const.UC_X86_REG_RSP);
    for (int n = 8; n < 16; n++) {
      add("r" + n, 8, Kind.INTEGER, X86Const.UC_X86_REG_R8 + n - 8);
    }
    add("rip", 8, Kind.PROGRAM_COUNTER, X86Const.UC_X86_REG_RIP);
    add("eflags", 4, Kind.STATUS, X86Const.UC_X86_REG_EFLAGS);
    // The selectors that Linux gives a 64-bit process.
    add("cs", 4, Kind.FIXED, 0x33);
    add("ss", 4, Kind.FIXED, 0x2b);
    List.of("ds", "es", "fs", "gs").forEach(name -> add(name, 4, Kind.FIXED, 0));
    addRange("st", 8, 10, Kind.FLOAT, X86Const.UC_X86_REG_ST0);
    add("fctrl", 4, Kind.INTEGER, X86Const.UC_X86_REG_FPCW);
    add("fstat", 4, Kind.INTEGER, X86Const.UC_X86_REG_FPSW);
    add("ftag", 4, Kind.INTEGER, X86Const.UC_X86_REG_FPTAG);
    List.of("fiseg", "fioff", "foseg", "fooff", "fop").forEach(name -> add(name, 4, Kind.FIXED, 0));
    feature = "i386.sse";
    addRange("xmm", 16, 16, Kind.VECTOR, X86Const.UC_X86_REG_XMM0);
    add("mxcsr", 4, Kind.INTEGER, X86Const.UC_X86_REG_MXCSR);
    feature = "i386.linux";
    add("orig_rax", 8, Kind.FIXED, -1);
    feature = "i386.segments";
    add("fs_base", 8, Kind.INTEGER, X86Const.UC_X86_REG_FS_BASE);
    add("gs_base", 8, Kind.INTEGER, X86Const.UC_X86_REG_GS_BASE);
  }

  private void arm64() {
    feature = "aarch64.core";
    addRange("x", 29, 8, Kind.INTEGER, Arm64Const.UC_ARM64_REG_X0);
    add("x29", 8, Kind.INTEGER, Arm64Const.UC_ARM64_REG_X29);
    add("x30", 8, Kind.INTEGER, Arm64Const.UC_ARM64_REG_X30);
    add("sp", 8, Kind.STACK_POINTER, Arm64Const.UC_ARM64_REG_SP);
    add("pc", 8, Kind.PROGRAM_COUNTER, Arm64Const.UC_ARM64_REG_PC);
    add("cpsr", 4, Kind.STATUS, Arm64Const.UC_ARM64_REG_NZCV);
    feature = "aarch64.fpu";
    addRange("v", 32, 16, Kind.VECTOR, Arm64Const.UC_ARM64_REG_Q0);
    add("fpsr", 4, Kind.INTEGER, Arm64Cpu.REG_FPSR);
    add("fpcr", 4, Kind.INTEGER, Arm64Cpu.REG_FPCR);
    feature = "aarch64.pauth";
    long signature = ~Isa.ARM64.stripSignature(-1);
    add("pauth_dmask", 8, Kind.FIXED, signature);
    add("pauth_cmask", 8, Kind.FIXED, signature);
  }

  private void arm() {
    feature = "arm.core";
    armCore();
    add("cpsr", 4, Kind.STATUS, ArmConst.UC_ARM_REG_CPSR);
    vfp(32);
  }

  private void cortexM() {
    feature = "arm.m-profile";
    armCore();
    add("xpsr", 4, Kind.STATUS, CortexMCpu.REG_XPSR);
    feature = "arm.m-system";
    add("msp", 4, Kind.INTEGER, ArmConst.UC_ARM_REG_MSP);
    add("psp", 4, Kind.INTEGER, ArmConst.UC_ARM_REG_PSP);
    vfp(16);
  }

  private void armCore() {
    addRange("r", 13, 4, Kind.INTEGER, ArmConst.UC_ARM_REG_R0);
    add("sp", 4, Kind.STACK_POINTER, ArmConst.UC_ARM_REG_SP);
    add("lr", 4, Kind.INTEGER, ArmConst.UC_ARM_REG_LR);
    add("pc", 4, Kind.PROGRAM_COUNTER, ArmConst.UC_ARM_REG_PC);
  }

  private void vfp(int doubles) {
    feature = "arm.vfp";
    addRange("d", doubles, 8, Kind.FLOAT, ArmConst.UC_ARM_REG_D0);
    add("fpscr", 4, Kind.INTEGER, ArmConst.UC_ARM_REG_FPSCR);
  }

  private void addRange(String prefix, int count, int size, Kind kind, int firstId) {
    for (int n = 0; n < count; n++) {
      add(prefix + n, size, kind, (long) firstId + n);
    }
  }

  private void add(String name, int size, Kind kind, long id) {
    all.add(new Register(feature, name, size, kind, id));
  }
}
