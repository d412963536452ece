package dev.stowaway.emulator.linux;

import dev.stowaway.abi.Limit;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.abi.SystemCall.Arguments;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.ProcessClock;
import dev.stowaway.emulator.memory.GuestMemory;
import dev.stowaway.emulator.memory.Pages;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls that describe the process and its machine. No answer comes from the host. */
final class ProcessCalls implements SystemCall.Group {

  private static final int UTSNAME_FIELD = 65;
  private static final int MAX_RANDOM_BYTES = (32 << 20) - 1;

  private static final int GRND_NONBLOCK = 1;
  private static final int GRND_RANDOM_INSECURE = 6;

  /** The commands of {@code membarrier}, from GLOBAL to REGISTER_PRIVATE_EXPEDITED_SYNC_CORE. */
  private static final int BARRIERS = 0x7f;

  /** The barriers that need registering first, which is done by the next command up. */
  private static final int PRIVATE_BARRIERS = 0x28;

  // Words of struct sysinfo.
  private static final int SYSINFO_WORDS = 14;
  private static final int TOTAL_RAM = 4;
  private static final int FREE_RAM = 5;
  private static final int PROCESSES = 10;
  private static final int MEMORY_UNIT = 13;

  private final GuestProcess process;

  private int barriersUsed;

  ProcessCalls(GuestProcess process) {
    this.process = process;
  }

  @Override
  public @Nullable SystemCall find(String name) {
    return switch (name) {
      case "getpid", "getpgrp" -> a -> GuestProcess.PID;
      case "getpgid", "getsid" -> a -> process.requireOwn(a.getInt(0));
      case "getppid" -> a -> 1;
      case "getuid", "geteuid", "getgid", "getegid" -> a -> GuestProcess.USER;
      case "getresuid", "getresgid" -> this::allIds;
      case "getgroups" -> a -> a.getInt(0) < 0 ? Errno.EINVAL.result() : 0;
      case "uname" -> this::uname;
      case "sysinfo" -> this::systemInfo;
      case "getrandom" -> this::random;
      case "membarrier" -> this::barrier;
      default -> null;
    };
  }

  /** The real, effective and saved id. */
  private long allIds(Arguments a) {
    for (int i = 0; i < 3; i++) {
      process.memory.write(a.get(i), Integer.BYTES, GuestProcess.USER);
    }
    return 0;
  }

  private long uname(Arguments a) {
    List<String> fields = List.of("Linux", "stowaway", "6.1.0", "#1", process.abi.machine(), "");
    ByteBuffer name = GuestMemory.structure(fields.size() * UTSNAME_FIELD);
    for (int i = 0; i < fields.size(); i++) {
      name.put(i * UTSNAME_FIELD, fields.get(i).getBytes(StandardCharsets.US_ASCII));
    }
    process.memory.writeBytes(a.get(0), GuestMemory.bytesOf(name));
    return 0;
  }

  private long systemInfo(Arguments a) {
    long total = process.config.limits().get(Limit.MEMORY);
    process.memory.writeBytes(a.get(0), new byte[SYSINFO_WORDS * process.wordSize]);
    process.setWord(a.get(0), 0, process.clock.now() / ProcessClock.SECOND);
    process.setWord(a.get(0), TOTAL_RAM, total / Pages.SIZE);
    process.setWord(a.get(0), FREE_RAM, (total - process.space.chargedBytes()) / Pages.SIZE);
    process.setWord(a.get(0), PROCESSES, process.scheduler.threads().size());
    process.setWord(a.get(0), MEMORY_UNIT, Pages.SIZE);
    return 0;
  }

  private long random(Arguments a) {
    // One source serves every kind of request, and it never blocks.
    int flags = a.flags(2, GRND_NONBLOCK | GRND_RANDOM_INSECURE);
    Errno.EINVAL.when(a.get(1) < 0 || (flags & GRND_RANDOM_INSECURE) == GRND_RANDOM_INSECURE);
    int count = (int) Math.min(a.get(1), MAX_RANDOM_BYTES);
    process.memory.writeBytes(a.get(0), process.randomBytes(count));
    return count;
  }

  /** One thread runs at a time, so every barrier holds already. */
  private long barrier(Arguments a) {
    int command = a.flags(0, BARRIERS);
    Errno.EINVAL.when(Integer.bitCount(command) > 1 || a.getInt(1) != 0);
    Errno.EPERM.when((command & PRIVATE_BARRIERS) != 0 && (barriersUsed & command << 1) == 0);
    barriersUsed |= command;
    return command == 0 ? BARRIERS : 0;
  }
}
