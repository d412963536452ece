package dev.stowaway.emulator.cortexm;

/** The DWT's cycle counter (Armv7-M ARM, C1.8), and the debug registers that switch it on. */
final class CycleCounter implements Device {
  private static final int DWT_CTRL = 0xe000_1000;
  private static final int DWT_CYCCNT = 0xe000_1004;
  private static final int DWT_LAR = 0xe000_1fb0;
  private static final int DWT_LSR = 0xe000_1fb4;
  private static final int DHCSR = 0xe000_edf0;
  private static final int DEMCR = 0xe000_edfc;

  private static final int CYCCNTENA = 0;
  private static final int TRCENA = 24;

  /** NOTRCPKT, NOEXTTRIG and NOPRFCNT: the unit has nothing but this counter. */
  private static final int FEATURES = 0x0d00_0000;

  private final Clock clock;
  private int control;
  private int demcr;
  private int count;
  private long updatedAt;

  CycleCounter(Clock clock) {
    this.clock = clock;
  }

  @Override
  public long read(int address) {
    update();
    return switch (address) {
      case DWT_CTRL -> FEATURES | control;
      case DWT_CYCCNT -> Integer.toUnsignedLong(count);
      case DEMCR -> Integer.toUnsignedLong(demcr);
      case DWT_LSR, DHCSR -> 0; // There is no lock, and no debugger.
      default -> ABSENT;
    };
  }

  @Override
  public boolean write(int address, int value, int mask) {
    update();
    switch (address) {
      case DWT_CTRL -> control = Device.merge(control, value, mask) & 1 << CYCCNTENA;
      case DWT_CYCCNT -> count = Device.merge(count, value, mask);
      case DEMCR -> demcr = Device.merge(demcr, value, mask);
      default -> {
        return address == DWT_LAR;
      }
    }
    return true;
  }

  private void update() {
    if (Device.isSet(demcr, TRCENA) && Device.isSet(control, CYCCNTENA)) {
      count += (int) (clock.now() - updatedAt);
    }
    updatedAt = clock.now();
  }
}
