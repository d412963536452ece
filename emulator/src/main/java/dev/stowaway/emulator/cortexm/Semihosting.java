package dev.stowaway.emulator.cortexm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.host.HostStreams;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.platform.Platform;
import java.util.Arrays;

/**
 * Arm's "Semihosting for AArch32 and AArch64", as far as a console and an exit need it. The guest
 * can neither open the host's files nor run commands.
 */
final class Semihosting {
  private static final int SYS_OPEN = 0x01;
  private static final int SYS_CLOSE = 0x02;
  private static final int SYS_WRITEC = 0x03;
  private static final int SYS_WRITE0 = 0x04;
  private static final int SYS_WRITE = 0x05;
  private static final int SYS_READ = 0x06;
  private static final int SYS_READC = 0x07;
  private static final int SYS_ISTTY = 0x09;
  private static final int SYS_SEEK = 0x0a;
  private static final int SYS_FLEN = 0x0c;
  private static final int SYS_ERRNO = 0x13;
  private static final int SYS_GET_CMDLINE = 0x15;
  private static final int SYS_HEAPINFO = 0x16;
  private static final int SYS_EXIT = 0x18;
  private static final int SYS_EXIT_EXTENDED = 0x20;
  private static final long ADP_STOPPED_APPLICATION_EXIT = 0x20026;

  // A console handle is its stream's number plus one, because no handle may be 0.
  private static final int INPUT = 1;
  private static final int OUTPUT = INPUT + HostStreams.STDOUT;
  private static final int ERROR = INPUT + HostStreams.STDERR;
  private static final int FEATURES = 4;

  /** SYS_OPEN has four modes each for reading, writing and appending, in that order. */
  private static final int MODES_PER_STREAM = 4;

  /** The magic number, then the bits for SYS_EXIT_EXTENDED and for a stderr of its own. */
  private static final byte[] FEATURE_BYTES = {'S', 'H', 'F', 'B', 0b11};

  private static final int FAILED = -1;
  private static final int ENOENT = 2;
  private static final int MAX_NAME = 64;
  private static final int MAX_TRANSFER = 16 << 20;
  private static final int STATUS_MASK = 0xff;

  private final Platform.Parts machine;
  private final GuestMemory memory;
  private final BoardConsole console;
  private final AddressRange heap;
  private int featuresRead;

  Semihosting(Platform.Parts machine, BoardConsole console, AddressRange heap) {
    this.machine = machine;
    this.memory = machine.space().memory();
    this.console = console;
    this.heap = heap;
  }

  /** Carries out an operation. For most, the argument is the address of a block of words. */
  long call(long operation, long argument) {
    return switch ((int) operation) {
      case SYS_OPEN -> open(word(argument, 0), word(argument, 1), word(argument, 2));
      case SYS_CLOSE -> 0;
      case SYS_WRITEC -> write(OUTPUT, memory.readBytes(argument, 1));
      case SYS_WRITE0 -> write(OUTPUT, memory.readString(argument, Integer.MAX_VALUE));
      case SYS_WRITE -> write(word(argument, 0), word(argument, 1), word(argument, 2));
      case SYS_READ -> read(word(argument, 0), word(argument, 1), word(argument, 2));
      case SYS_READC -> readCharacter();
      case SYS_ISTTY -> word(argument, 0) == FEATURES ? 0 : 1;
      case SYS_SEEK -> seek(word(argument, 0), word(argument, 1));
      case SYS_FLEN -> word(argument, 0) == FEATURES ? FEATURE_BYTES.length : 0;
      case SYS_ERRNO -> ENOENT;
      case SYS_GET_CMDLINE -> commandLine(argument);
      case SYS_HEAPINFO -> describeHeap(word(argument, 0));
      case SYS_EXIT -> throw exit(argument, 0);
      case SYS_EXIT_EXTENDED -> throw exit(word(argument, 0), word(argument, 1));
      default -> {
        long pc = machine.cpu().registers().pc();
        machine.events().accept(new MachineEvent.UnknownSystemCall(operation, pc));
        yield FAILED;
      }
    };
  }

  private long open(long name, long mode, long length) {
    return switch (new String(
        memory.readBytes(name, (int) Math.min(length, MAX_NAME)), ISO_8859_1)) {
      case ":tt" -> Math.min(INPUT + mode / MODES_PER_STREAM, ERROR);
      case ":semihosting-features" -> {
        featuresRead = 0;
        yield FEATURES;
      }
      default -> FAILED;
    };
  }

  /** Returns how many bytes were not written, as SYS_WRITE does. */
  private long write(long handle, long buffer, long count) {
    return count - write(handle, memory.readBytes(buffer, (int) Math.min(count, MAX_TRANSFER)));
  }

  private int write(long handle, byte[] bytes) {
    if (handle != OUTPUT && handle != ERROR) {
      return 0;
    }
    console.write((int) handle - INPUT, bytes);
    return bytes.length;
  }

  private long read(long handle, long buffer, long count) {
    int most = (int) Math.min(count, MAX_TRANSFER);
    byte[] bytes = handle == INPUT && most > 0 ? console.read(most) : new byte[0];
    if (handle == FEATURES) {
      int end = Math.min(FEATURE_BYTES.length, featuresRead + most);
      bytes = Arrays.copyOfRange(FEATURE_BYTES, featuresRead, end);
      featuresRead = end;
    }
    memory.writeBytes(buffer, bytes);
    return count - bytes.length;
  }

  private long readCharacter() {
    byte[] bytes = console.read(1);
    return bytes.length == 0 ? FAILED : Byte.toUnsignedLong(bytes[0]);
  }

  private long seek(long handle, long position) {
    if (handle != FEATURES || position > FEATURE_BYTES.length) {
      return FAILED;
    }
    featuresRead = (int) position;
    return 0;
  }

  private long commandLine(long block) {
    byte[] line = (String.join(" ", machine.config().arguments()) + '\0').getBytes(UTF_8);
    if (line.length > word(block, 1)) {
      return FAILED;
    }
    memory.writeBytes(word(block, 0), line);
    setWord(block, 1, line.length - 1L);
    return 0;
  }

  /** newlib's start-up code asks where its heap and its stack go. */
  private long describeHeap(long block) {
    setWord(block, 0, heap.start());
    setWord(block, 1, heap.end());
    setWord(block, 2, MemoryMap.SPARE_RAM.end());
    setWord(block, 3, MemoryMap.SPARE_RAM.start());
    return 0;
  }

  /** As under QEMU, any reason but the application's own exit has the status 1. */
  private static RunEnded exit(long reason, long status) {
    int code = reason == ADP_STOPPED_APPLICATION_EXIT ? (int) status & STATUS_MASK : 1;
    return RunEnded.with(new Outcome.Exited(code));
  }

  private long word(long block, int index) {
    return memory.read(block + (long) index * Integer.BYTES, Integer.BYTES);
  }

  private void setWord(long block, int index, long value) {
    memory.write(block + (long) index * Integer.BYTES, Integer.BYTES, value);
  }
}
