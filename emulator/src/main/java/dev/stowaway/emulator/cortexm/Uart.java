package dev.stowaway.emulator.cortexm;

import dev.stowaway.abi.isa.CortexMException;
import dev.stowaway.emulator.host.HostStreams;
import java.io.ByteArrayOutputStream;

/**
 * The MPS2's UART 0, a CMSDK APB UART, as the console. Sending takes no time. So that a run
 * repeats, a byte arrives only when the firmware is seen to wait for one.
 */
final class Uart implements Device {
  static final int BASE = 0x4000_4000;
  static final int RECEIVE_INTERRUPT = CortexMException.FIRST_INTERRUPT;
  private static final int TRANSMIT_INTERRUPT = RECEIVE_INTERRUPT + 1;

  private static final int DATA = BASE;
  private static final int STATE = BASE + 0x4;
  private static final int CTRL = BASE + 0x8;
  private static final int INTSTATUS = BASE + 0xc;
  private static final int BAUDDIV = BASE + 0x10;

  // The bits of STATE and INTSTATUS, and those of CTRL that enable each direction.
  private static final int TX = 0;
  private static final int RX = 1;

  private static final int TX_INTEN = 2;
  private static final int RX_INTEN = 3;
  private static final int CTRL_BITS = 0x7f;
  private static final int BAUDDIV_BITS = 0xf_ffff;

  /** The longest that an unfinished line is held back, so that a trace has lines and not bytes. */
  private static final long HOLD_CYCLES = 10_000;

  /** A sender reads STATE once or twice for a byte, since there is always room. */
  private static final int POLLS_IN_A_WAIT = 16;

  private final Clock clock;
  private final Nvic nvic;
  private final BoardConsole console;
  private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();
  private long sendAt = Clock.NEVER;
  private int control;
  private int interrupts;
  private int divider;
  private int received;
  private boolean full;
  private boolean inputEnded;
  private int polls;

  Uart(Clock clock, Nvic nvic, BoardConsole console) {
    this.clock = clock;
    this.nvic = nvic;
    this.console = console;
  }

  /** The cycle by which {@link #update} must be called, or {@link Clock#NEVER}. */
  long deadline() {
    return sendAt;
  }

  /** Does the input and output that are due. */
  void update() {
    if (clock.now() >= sendAt) {
      flush();
    }
    if (polls >= POLLS_IN_A_WAIT) {
      receive();
    }
  }

  void flush() {
    if (unsent.size() > 0) {
      byte[] bytes = unsent.toByteArray();
      unsent.reset();
      sendAt = Clock.NEVER;
      console.write(HostStreams.STDOUT, bytes);
    }
  }

  /** Whether {@link #receive} could raise an interrupt. */
  boolean awaitsInput() {
    return canReceive() && Device.isSet(control, RX_INTEN);
  }

  /** Takes a byte from the host, and waits for it if need be. */
  void receive() {
    polls = 0;
    if (canReceive()) {
      flush();
      byte[] bytes = console.read(1);
      inputEnded = bytes.length == 0;
      if (!inputEnded) {
        received = Byte.toUnsignedInt(bytes[0]);
        full = true;
        setInterrupts(interrupts | Device.bit(RX, Device.isSet(control, RX_INTEN)));
      }
    }
  }

  @Override
  public long read(int address) {
    return switch (address) {
      case DATA -> {
        full = false;
        yield received;
      }
      case STATE -> {
        polls++;
        yield Device.bit(RX, full);
      }
      case CTRL -> control;
      case INTSTATUS -> interrupts;
      case BAUDDIV -> divider;
      default -> ABSENT;
    };
  }

  @Override
  public boolean write(int address, int value, int mask) {
    switch (address) {
      case DATA -> send(value);
      case CTRL -> control = Device.merge(control, value, mask) & CTRL_BITS;
      case INTSTATUS -> setInterrupts(interrupts & ~value);
      case BAUDDIV -> divider = Device.merge(divider, value, mask) & BAUDDIV_BITS;
      default -> {
        return address == STATE;
      }
    }
    return true;
  }

  private boolean canReceive() {
    return Device.isSet(control, RX) && !full && !inputEnded;
  }

  private void send(int value) {
    polls = 0;
    if (Device.isSet(control, TX)) {
      unsent.write(value);
      sendAt = Math.min(sendAt, clock.now() + ((byte) value == '\n' ? 0 : HOLD_CYCLES));
      setInterrupts(interrupts | Device.bit(TX, Device.isSet(control, TX_INTEN)));
    }
  }

  private void setInterrupts(int value) {
    interrupts = value;
    nvic.setLine(TRANSMIT_INTERRUPT, Device.isSet(value, TX));
    nvic.setLine(RECEIVE_INTERRUPT, Device.isSet(value, RX));
  }
}
