package dev.stowaway.programs.generator;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** An exception class. Classes are known by their position, and derive only from earlier ones. */
record ClassType(List<Base> bases) {
  record Base(int index, boolean isVirtual, boolean isPublic) {}

  /** The virtual bases, direct or not. */
  Set<Integer> virtualBases(List<ClassType> classes) {
    Set<Integer> found = new HashSet<>();
    for (Base base : bases) {
      if (base.isVirtual()) {
        found.add(base.index());
      }
      found.addAll(classes.get(base.index()).virtualBases(classes));
    }
    return found;
  }

  /** Whether an object of this class has two subobjects of one class. */
  boolean hasAmbiguousBase(List<ClassType> classes) {
    List<Integer> subobjects = nonVirtualBases(classes);
    for (int shared : virtualBases(classes)) {
      subobjects.add(shared);
      subobjects.addAll(classes.get(shared).nonVirtualBases(classes));
    }
    return Set.copyOf(subobjects).size() < subobjects.size();
  }

  private List<Integer> nonVirtualBases(List<ClassType> classes) {
    List<Integer> found = new ArrayList<>();
    for (Base base : bases) {
      if (!base.isVirtual()) {
        found.add(base.index());
        found.addAll(classes.get(base.index()).nonVirtualBases(classes));
      }
    }
    return found;
  }
}
