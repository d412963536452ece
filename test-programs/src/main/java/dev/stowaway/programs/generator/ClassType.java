package dev.stowaway.programs.generator;

import java.util.List;

/** An exception class. Classes are known by their position, and derive only from earlier ones. */
record ClassType(List<Base> bases) {
  record Base(int index, boolean isVirtual, boolean isPublic) {}
}
