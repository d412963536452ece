package dev.stowaway.programs;

import java.util.List;

/** How a program is joined to its libraries. */
public enum Linkage {
  STATIC("static"),
  STATIC_PIE("static-pie"),
  DYNAMIC("dynamic");

  private final String id;

  Linkage(String id) {
    this.id = id;
  }

  /** The linkage spelled {@code id}, such as {@code static-pie}. */
  public static Linkage named(String id) {
    return Choices.find(List.of(values()), "linkage", id);
  }

  List<String> flags() {
    return switch (this) {
      case STATIC -> List.of("-static");
      case STATIC_PIE -> List.of("-fPIE", "-static-pie");
      case DYNAMIC -> List.of();
    };
  }

  @Override
  public String toString() {
    return id;
  }
}
