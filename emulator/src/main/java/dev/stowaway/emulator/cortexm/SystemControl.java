package dev.stowaway.emulator.cortexm;

import static dev.stowaway.abi.isa.CortexMException.BUS_FAULT;
import static dev.stowaway.abi.isa.CortexMException.MEM_MANAGE;
import static dev.stowaway.abi.isa.CortexMException.NMI;
import static dev.stowaway.abi.isa.CortexMException.PEND_SV;
import static dev.stowaway.abi.isa.CortexMException.SV_CALL;
import static dev.stowaway.abi.isa.CortexMException.SYS_TICK;
import static dev.stowaway.abi.isa.CortexMException.USAGE_FAULT;

import dev.stowaway.emulator.arm.CortexMCpu;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;

/** The system control block (Armv7-M ARM, B3.2). */
final class SystemControl implements Device {
  private static final int ACTLR = 0xe000_e008;
  private static final int CPUID = 0xe000_ed00;
  private static final int ICSR = 0xe000_ed04;
  private static final int VTOR = 0xe000_ed08;
  private static final int AIRCR = 0xe000_ed0c;
  private static final int SCR = 0xe000_ed10;
  private static final int CCR = 0xe000_ed14;
  private static final int SHPR1 = 0xe000_ed18;
  private static final int SHPR2 = 0xe000_ed1c;
  private static final int SHPR3 = 0xe000_ed20;
  private static final int SHCSR = 0xe000_ed24;
  private static final int CFSR = 0xe000_ed28;
  private static final int HFSR = 0xe000_ed2c;
  private static final int DFSR = 0xe000_ed30;
  private static final int MMFAR = 0xe000_ed34;
  private static final int BFAR = 0xe000_ed38;
  private static final int AFSR = 0xe000_ed3c;
  private static final int CPACR = 0xe000_ed88;
  private static final int FPCCR = 0xe000_ef34;
  private static final int FPCAR = 0xe000_ef38;

  private static final int CORTEX_M4 = 0x410f_c240;

  private static final int ICSR_RETTOBASE = 11;
  private static final int ICSR_VECTPENDING = 12;
  private static final int ICSR_ISRPENDING = 22;

  /** The bit of ICSR that pends an exception. The one below it clears any but NMI. */
  private static final Map<Integer, Integer> ICSR_SET = Map.of(26, SYS_TICK, 28, PEND_SV, 31, NMI);

  private static final int VTOR_TBLOFF = -0x80;
  private static final int AIRCR_VECTKEY = 0x05fa;
  private static final long AIRCR_VECTKEYSTAT = 0xfa05_0000L;
  private static final int AIRCR_SYSRESETREQ = 2;
  private static final int AIRCR_PRIGROUP = 8;
  private static final int PRIGROUP_BITS = 0b111;
  private static final int SCR_SLEEPONEXIT = 1;
  private static final int CCR_NONBASETHRDENA = 0;
  private static final int CCR_USERSETMPEND = 1;
  private static final int CCR_STKALIGN = 9;
  private static final int HFSR_FORCED = 30;
  private static final int FPCCR_LSPEN = 30;
  private static final int FPCCR_ASPEN = 31;

  /** The bytes of each SHPR that belong to an exception. */
  private static final Map<Integer, Integer> SHPR_BYTES =
      Map.of(SHPR1, 0x00ff_ffff, SHPR2, 0xff00_0000, SHPR3, 0xffff_00ff);

  // SHCSR's bits, and the exception of each.
  private static final Map<Integer, Integer> SHCSR_ACTIVE =
      Map.of(0, MEM_MANAGE, 1, BUS_FAULT, 3, USAGE_FAULT, 7, SV_CALL, 10, PEND_SV, 11, SYS_TICK);
  private static final Map<Integer, Integer> SHCSR_PENDING =
      Map.of(12, USAGE_FAULT, 13, MEM_MANAGE, 14, BUS_FAULT, 15, SV_CALL);
  private static final Map<Integer, Integer> SHCSR_ENABLED =
      Map.of(16, MEM_MANAGE, 17, BUS_FAULT, 18, USAGE_FAULT);

  private final CortexMCpu cpu;
  private final Nvic nvic;

  /** The registers that hold a value of their own. */
  private final Map<Integer, Integer> stored = new HashMap<>();

  private boolean resetRequested;

  SystemControl(CortexMCpu cpu, Nvic nvic) {
    this.cpu = cpu;
    this.nvic = nvic;
    for (int register :
        new int[] {ACTLR, VTOR, SCR, CFSR, HFSR, DFSR, MMFAR, BFAR, AFSR, CPACR, FPCAR}) {
      stored.put(register, 0);
    }
    stored.put(CCR, 1 << CCR_STKALIGN);
    stored.put(FPCCR, 1 << FPCCR_ASPEN | 1 << FPCCR_LSPEN);
  }

  long vectorTable() {
    return Integer.toUnsignedLong(get(VTOR));
  }

  void setVectorTable(long address) {
    stored.put(VTOR, (int) address);
  }

  boolean isResetRequested() {
    return resetRequested;
  }

  boolean sleepsOnExit() {
    return Device.isSet(get(SCR), SCR_SLEEPONEXIT);
  }

  boolean allowsThreadModeWhileActive() {
    return Device.isSet(get(CCR), CCR_NONBASETHRDENA);
  }

  boolean allowsUnprivilegedTrigger() {
    return Device.isSet(get(CCR), CCR_USERSETMPEND);
  }

  boolean alignsStack() {
    return Device.isSet(get(CCR), CCR_STKALIGN);
  }

  boolean savesFloatingPoint() {
    return Device.isSet(get(FPCCR), FPCCR_ASPEN);
  }

  void recordFault(Fault fault, long address) {
    stored.put(CFSR, get(CFSR) | fault.status);
    if (fault == Fault.PRECISERR) {
      stored.put(BFAR, (int) address);
    }
  }

  void recordEscalation() {
    stored.put(HFSR, get(HFSR) | 1 << HFSR_FORCED);
  }

  @Override
  public long read(int address) {
    return switch (address) {
      case CPUID -> CORTEX_M4;
      case ICSR -> Integer.toUnsignedLong(interruptState());
      case AIRCR -> AIRCR_VECTKEYSTAT | (long) nvic.priorityGroup() << AIRCR_PRIGROUP;
      case SHPR1, SHPR2, SHPR3 -> nvic.readPriorities(MEM_MANAGE + address - SHPR1);
      case SHCSR ->
          gather(SHCSR_ACTIVE, nvic::isActive)
              | gather(SHCSR_PENDING, nvic::isPending)
              | gather(SHCSR_ENABLED, nvic::isEnabled);
      default -> stored.containsKey(address) ? Integer.toUnsignedLong(get(address)) : ABSENT;
    };
  }

  @Override
  public boolean write(int address, int value, int mask) {
    switch (address) {
      case ICSR -> ICSR_SET.forEach((bit, number) -> setOrClear(number, value, bit));
      case VTOR -> stored.put(VTOR, Device.merge(get(VTOR), value, mask) & VTOR_TBLOFF);
      case AIRCR -> {
        if (value >>> Short.SIZE == AIRCR_VECTKEY) {
          nvic.setPriorityGroup(value >> AIRCR_PRIGROUP & PRIGROUP_BITS);
          resetRequested |= Device.isSet(value, AIRCR_SYSRESETREQ);
        }
      }
      case SHPR1, SHPR2, SHPR3 ->
          nvic.writePriorities(
              MEM_MANAGE + address - SHPR1, value, mask & SHPR_BYTES.getOrDefault(address, 0));
      case SHCSR -> {
        int all = Device.merge((int) read(SHCSR), value, mask);
        SHCSR_ACTIVE.forEach((bit, number) -> nvic.setActive(number, Device.isSet(all, bit)));
        SHCSR_PENDING.forEach((bit, number) -> nvic.setPending(number, Device.isSet(all, bit)));
        SHCSR_ENABLED.forEach((bit, number) -> nvic.setEnabled(number, Device.isSet(all, bit)));
      }
      case CFSR, HFSR, DFSR, AFSR -> stored.put(address, get(address) & ~value);
      default -> {
        return stored.computeIfPresent(address, (at, old) -> Device.merge(old, value, mask)) != null
            || address == CPUID;
      }
    }
    return true;
  }

  private void setOrClear(int number, int icsr, int setBit) {
    if (Device.isSet(icsr, setBit)) {
      nvic.setPending(number, true);
    } else if (number != NMI && Device.isSet(icsr, setBit - 1)) {
      nvic.setPending(number, false);
    }
  }

  private int interruptState() {
    return cpu.exceptionNumber()
        | Device.bit(ICSR_RETTOBASE, nvic.activeCount() <= 1)
        | nvic.firstPending() << ICSR_VECTPENDING
        | Device.bit(ICSR_ISRPENDING, nvic.isInterruptPending())
        | gather(ICSR_SET, nvic::isPending);
  }

  private static int gather(Map<Integer, Integer> bits, IntPredicate state) {
    return bits.entrySet().stream()
        .mapToInt(each -> Device.bit(each.getKey(), state.test(each.getValue())))
        .sum();
  }

  private int get(int register) {
    return stored.getOrDefault(register, 0);
  }
}
