package dev.stowaway.simulator.debug;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.emulator.debug.DebugPort;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * gdb's watchpoints in one run. The guest's accesses are heard as they happen. What the kernel or a
 * runtime in Java writes shows as a changed value.
 */
final class Watchpoints {
  /** No instruction here moves more than 16 bytes in one access. */
  private static final int WIDEST_ACCESS = 16;

  /** In the order of the types 2 to 4 of a {@code Z} packet. */
  enum Kind {
    WRITE("watch"),
    READ("rwatch"),
    ACCESS("awatch");

    final String word;

    Kind(String word) {
      this.word = word;
    }
  }

  record Watchpoint(Kind kind, AddressRange range) {}

  private final DebugPort port;
  private final Set<AddressRange> hooked = new HashSet<>();
  private final Map<Watchpoint, byte[]> values = new LinkedHashMap<>();
  private @Nullable Watchpoint accessed;

  Watchpoints(DebugPort port) {
    this.port = port;
  }

  /** Watches these, and no others, from their present values on. */
  void watch(Collection<Watchpoint> wanted) {
    values.clear();
    for (Watchpoint watchpoint : wanted) {
      AddressRange range = watchpoint.range();
      values.put(watchpoint, read(range));
      if (hooked.add(range)) {
        long first = Math.max(0, range.start() - WIDEST_ACCESS + 1);
        port.listenOn(new AddressRange(first, range.end()), this::access);
      }
    }
  }

  /** One that has been hit since the last call. */
  Optional<Watchpoint> takeHit() {
    Watchpoint hit = accessed;
    accessed = null;
    for (Map.Entry<Watchpoint, byte[]> entry : values.entrySet()) {
      byte[] now = read(entry.getKey().range());
      if (!Arrays.equals(entry.setValue(now), now) && entry.getKey().kind() != Kind.READ) {
        hit = entry.getKey();
      }
    }
    return Optional.ofNullable(hit);
  }

  private void access(long address, int size, OptionalLong stored) {
    Kind other = stored.isPresent() ? Kind.READ : Kind.WRITE;
    for (Watchpoint each : values.keySet()) {
      if (each.kind() != other
          && address < each.range().end()
          && address + size > each.range().start()) {
        accessed = each;
        port.reportFrom(0);
      }
    }
  }

  private byte[] read(AddressRange range) {
    return port.read(range.start(), (int) range.size());
  }
}
