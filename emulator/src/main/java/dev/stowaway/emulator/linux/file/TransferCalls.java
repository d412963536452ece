package dev.stowaway.emulator.linux.file;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.file.Descriptors.Description;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.ProcessClock;
import dev.stowaway.emulator.linux.process.SignalInfo;
import dev.stowaway.emulator.linux.process.Wait;
import dev.stowaway.emulator.linux.signal.Signals;
import dev.stowaway.emulator.memory.Pages;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The system calls that read and write. */
public record TransferCalls(GuestProcess process, Descriptors descriptors, Signals signals)
    implements SystemCall.Group {
  /** A larger request is cut short, as Linux cuts one at 2 GiB. */
  private static final int MAX_TRANSFER = 16 << 20;

  private static final int IOV_MAX = 1024;

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "read" -> a -> read(source(a), single(a));
      case "readv" -> a -> read(source(a), vector(a));
      case "pread64" -> a -> readAt(a, a.get(3));
      // On 32-bit ARM the offset takes an even pair of registers.
      case "pread64_pair" -> a -> readAt(a, a.get(5) << Integer.SIZE | a.get(4));
      case "write" -> a -> write(target(a), gather(single(a)), 0);
      case "writev" -> a -> write(target(a), gather(vector(a)), 0);
      default -> null;
    };
  }

  private Description source(Arguments a) {
    return openUnless(a, Descriptors.O_WRONLY);
  }

  private Description target(Arguments a) {
    return openUnless(a, Descriptors.O_RDONLY);
  }

  private Description openUnless(Arguments a, int wrongMode) {
    Description description = descriptors.get(a.getInt(0));
    Errno.EBADF.when((description.flags & Descriptors.O_ACCMODE) == wrongMode);
    return description;
  }

  private static List<AddressRange> single(Arguments a) {
    Errno.EFAULT.when(a.get(2) < 0);
    return List.of(new AddressRange(a.get(1), a.get(1) + Math.min(a.get(2), MAX_TRANSFER)));
  }

  private List<AddressRange> vector(Arguments a) {
    Errno.EINVAL.when(a.getInt(2) < 0 || a.getInt(2) > IOV_MAX);
    List<AddressRange> buffers = new ArrayList<>();
    long room = MAX_TRANSFER;
    for (int i = 0; i < a.getInt(2); i++) {
      long start = process.word(a.get(1), 2 * i);
      long size = Math.min(room, process.word(a.get(1), 2 * i + 1));
      Errno.EINVAL.when(size < 0);
      buffers.add(new AddressRange(start, start + size));
      room -= size;
    }
    return buffers;
  }

  private static int size(List<AddressRange> buffers) {
    long size = 0;
    for (AddressRange buffer : buffers) {
      size += buffer.size();
    }
    return (int) size;
  }

  private byte[] gather(List<AddressRange> buffers) {
    ByteBuffer bytes = ByteBuffer.allocate(size(buffers));
    for (AddressRange buffer : buffers) {
      bytes.put(process.memory.readBytes(buffer.start(), (int) buffer.size()));
    }
    return bytes.array();
  }

  private long read(Description source, List<AddressRange> buffers) {
    if (size(buffers) == 0) {
      return 0;
    }
    BooleanSupplier ready = () -> source.file.canRead(size(buffers));
    if (!ready.getAsBoolean()) {
      return await(source, "input from a descriptor", ready, 0, () -> read(source, buffers));
    }
    // Check the buffer first, so that a call with a bad one does not consume input.
    process.memory.require(buffers.get(0).start(), Math.min(1, buffers.get(0).size()), Pages.WRITE);
    ByteBuffer bytes = ByteBuffer.wrap(source.file.read(size(buffers)));
    for (AddressRange buffer : buffers) {
      byte[] part = new byte[(int) Math.min(buffer.size(), bytes.remaining())];
      bytes.get(part);
      process.memory.writeBytes(buffer.start(), part);
    }
    return bytes.limit();
  }

  private long readAt(Arguments a, long offset) {
    Description source = source(a);
    long position = source.file.seek(0, ReadOnlyFile.SEEK_CUR);
    source.file.seek(offset, ReadOnlyFile.SEEK_SET);
    try {
      return read(source, single(a));
    } finally {
      source.file.seek(position, ReadOnlyFile.SEEK_SET);
    }
  }

  private long write(Description target, byte[] bytes, int offset) {
    int done = offset;
    BooleanSupplier ready = () -> target.file.canWrite(bytes);
    while (done < bytes.length) {
      if (!ready.getAsBoolean()) {
        int sofar = done;
        return await(
            target, "room in a descriptor", ready, done, () -> write(target, bytes, sofar));
      }
      try {
        done += target.file.write(bytes, done);
      } catch (Errno.Failure brokenPipe) {
        SignalInfo info = SignalInfo.fromGuest(SignalInfo.SIGPIPE, SignalInfo.SI_USER);
        signals.sendToThread(process.scheduler.current(), info);
        return done > 0 ? done : brokenPipe.errno.result();
      }
    }
    return done;
  }

  /** Continues a call once its file is ready. If interrupted, it returns any partial count. */
  private long await(
      Description description, String what, BooleanSupplier ready, int done, LongSupplier rest) {
    if (!description.blocks()) {
      return done > 0 ? done : Errno.EAGAIN.result();
    }
    long ifInterrupted = done > 0 ? done : Errno.ERESTARTSYS.result();
    return process.scheduler.block(
        new Wait(
            () -> what,
            ProcessClock.NEVER,
            ready,
            ending -> ending == Wait.Ending.READY ? rest.getAsLong() : ifInterrupted));
  }
}
