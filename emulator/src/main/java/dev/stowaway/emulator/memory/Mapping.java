package dev.stowaway.emulator.memory;

/**
 * Pages of one origin with one protection.
 *
 * @param charged whether it counts against the memory limit, which it does once it is accessible,
 *     or if it is a reservation, once it is used
 */
public record Mapping(long start, long end, int protection, Origin origin, boolean charged) {
  /** Identifies the request that mapped some pages. Only pieces of one origin ever merge. */
  public static final class Origin {
    private final String name;
    private final boolean file;

    private Origin(String name, boolean file) {
      this.name = name;
      this.file = file;
    }

    public static Origin anonymous(String name) {
      return new Origin(name, false);
    }

    public static Origin file(String guestPath) {
      return new Origin(guestPath, true);
    }

    /** The name that {@code /proc/self/maps} shows. */
    public String name() {
      return name;
    }

    public boolean isFile() {
      return file;
    }
  }

  public long size() {
    return end - start;
  }

  Mapping between(long from, long to) {
    return new Mapping(from, to, protection, origin, charged);
  }

  boolean continues(Mapping before) {
    return before.end == start && before.between(start, end).equals(this);
  }
}
