package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.isa.CortexMException;

/** The system timer (Armv7-M ARM, B3.3). Its counter is worked out from the clock when needed. */
final class SysTick implements Device {
  private static final int CSR = 0xe000_e010;
  private static final int RVR = 0xe000_e014;
  private static final int CVR = 0xe000_e018;
  private static final int CALIB = 0xe000_e01c;

  private static final int ENABLE = 0;
  private static final int TICKINT = 1;
  private static final int CLKSOURCE = 2;
  private static final int COUNTFLAG = 16;
  private static final int CSR_WRITABLE = 0b111;
  private static final int COUNTER_BITS = 0xff_ffff;

  /** The MPS2 has a core clock of 25 MHz and a reference clock of 1 MHz. */
  private static final int CYCLES_PER_REFERENCE_TICK = 25;

  private static final int RELOAD_FOR_10_MS = 9_999;

  private final Clock clock;
  private final Nvic nvic;
  private int control;
  private int reload;
  private long counter;
  private boolean countedToZero;
  private long updatedAt;

  SysTick(Clock clock, Nvic nvic) {
    this.clock = clock;
    this.nvic = nvic;
  }

  /** Brings the counter up to date, and pends the exception if it has reached 0. */
  void update() {
    long now = clock.now();
    long steps = now / divider() - updatedAt / divider();
    updatedAt = now;
    if (steps == 0 || !isCounting()) {
      return;
    }
    long past = steps - stepsToZero();
    if (past < 0) {
      counter = -past;
      return;
    }
    counter = Math.floorMod(-past, reload + 1);
    countedToZero = true;
    if (Device.isSet(control, TICKINT)) {
      nvic.setPending(CortexMException.SYS_TICK, true);
    }
  }

  /** The cycle of the next interrupt, or {@link Clock#NEVER}. */
  long nextInterrupt() {
    return isCounting() && Device.isSet(control, TICKINT)
        ? (updatedAt / divider() + stepsToZero()) * divider()
        : Clock.NEVER;
  }

  @Override
  public long read(int address) {
    return switch (address) {
      case CSR -> {
        int value = control | Device.bit(COUNTFLAG, countedToZero);
        countedToZero = false;
        yield value;
      }
      case RVR -> reload;
      case CVR -> counter;
      case CALIB -> RELOAD_FOR_10_MS;
      default -> ABSENT;
    };
  }

  @Override
  public boolean write(int address, int value, int mask) {
    switch (address) {
      case CSR -> control = Device.merge(control, value, mask) & CSR_WRITABLE;
      case RVR -> reload = Device.merge(reload, value, mask) & COUNTER_BITS;
      case CVR -> {
        counter = 0;
        countedToZero = false;
      }
      default -> {
        return address == CALIB;
      }
    }
    return true;
  }

  private boolean isCounting() {
    return Device.isSet(control, ENABLE) && (counter != 0 || reload != 0);
  }

  /** From 0, the first step reloads the counter. */
  private long stepsToZero() {
    return counter == 0 ? reload + 1L : counter;
  }

  private int divider() {
    return Device.isSet(control, CLKSOURCE) ? 1 : CYCLES_PER_REFERENCE_TICK;
  }
}
