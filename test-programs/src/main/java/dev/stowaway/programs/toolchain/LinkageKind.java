package dev.stowaway.programs.toolchain;

import dev.stowaway.programs.Choices;
import java.util.List;

/** How a program is joined to its libraries. */
public enum LinkageKind {
  STATIC("static"),
  STATIC_PIE("static-pie"),
  DYNAMIC("dynamic");

  private final String id;

  LinkageKind(String id) {
    this.id = id;
  }

  /** The linkage spelled {@code id}, such as {@code static-pie}. */
  public static LinkageKind named(String id) {
    return Choices.find(List.of(values()), "linkage", id);
  }

  public List<String> flags() {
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
