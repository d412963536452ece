package dev.stowaway.abi.rtti;

/**
 * When two type_info objects stand for one type. They differ for types that shared libraries hide,
 * and for clang's types in unnamed namespaces, whose names have no star.
 */
public enum TypeIdentity {
  /** As libstdc++: when the names read the same, unless they are starred. */
  BY_NAME,

  /** As libc++abi on Linux: when the names are at the same address. */
  BY_ADDRESS;

  /** A value that is equal for the type_info objects of one type. */
  Object key(TypeInfo type) {
    return this == BY_NAME && !type.header().local() ? type.name() : type.header().nameAddress();
  }

  boolean same(TypeInfo one, TypeInfo other) {
    return key(one).equals(key(other));
  }
}
