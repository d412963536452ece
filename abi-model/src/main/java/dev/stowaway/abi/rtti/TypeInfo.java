package dev.stowaway.abi.rtti;

import static dev.stowaway.abi.Spelling.hex;

import java.util.List;
import java.util.Objects;

/** A guest's std::type_info object with all that it refers to (Itanium C++ ABI, section 2.9.5). */
public sealed interface TypeInfo {
  Header header();

  /** Where the object is in the guest. */
  default long address() {
    return header().address();
  }

  /** The mangled type, such as {@code St13runtime_error}. */
  default String name() {
    return header().name();
  }

  /**
   * What every type_info has.
   *
   * @param local whether g++ put a star before the name, as other files may use it for other types
   */
  record Header(long address, String name, long nameAddress, boolean local) {}

  /** A fundamental type, an enumeration or an array: it matches only itself. */
  record Plain(Header header) implements TypeInfo {}

  /** A function type, which a pointer may point to. */
  record FunctionType(Header header) implements TypeInfo {}

  /** A class or a union, with its direct bases. */
  record ClassType(Header header, List<Base> bases) implements TypeInfo {
    public ClassType {
      bases = List.copyOf(bases);
    }
  }

  /**
   * A direct base. It is compared and printed by its type's header alone, as a hierarchy can have
   * exponentially many paths.
   *
   * @param offset of the base in the object or, for a virtual base, of the vtable entry that has it
   */
  record Base(ClassType type, long offset, boolean isVirtual, boolean isPublic) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Base base
          && type.header().equals(base.type.header())
          && offset == base.offset
          && isVirtual == base.isVirtual
          && isPublic == base.isPublic;
    }

    @Override
    public int hashCode() {
      return Objects.hash(type.header(), offset);
    }

    @Override
    public String toString() {
      return (isPublic ? "public " : "")
          + (isVirtual ? "virtual " : "")
          + type.name()
          + " at "
          + hex(offset);
    }
  }

  /** A pointer of either kind. The flags qualify the pointee, whose own type_info does not. */
  sealed interface AnyPointer extends TypeInfo {
    int CONST = 0x1;
    int VOLATILE = 0x2;
    int RESTRICT = 0x4;
    int INCOMPLETE = 0x8;
    int INCOMPLETE_CLASS = 0x10;
    int TRANSACTION_SAFE = 0x20;
    int NOEXCEPT = 0x40;

    int flags();

    TypeInfo pointee();
  }

  /** A pointer to an object or a function. */
  record Pointer(Header header, int flags, TypeInfo pointee) implements AnyPointer {}

  /** A pointer to a member of the class {@code owner}. */
  record MemberPointer(Header header, int flags, TypeInfo pointee, ClassType owner)
      implements AnyPointer {}
}
