package dev.stowaway.abi.rtti;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.List;

/**
 * How to get from a thrown object to what a handler receives. It depends on the two types alone, so
 * it can be kept and applied to many objects.
 */
public sealed interface Adjustment {
  /** The handler receives the thrown object itself. */
  Adjustment NONE = new ToBase(List.of());

  /**
   * What __cxa_begin_catch returns: an address or, to a handler of pointer type, the pointer.
   *
   * @param nullMembers the address of three guest words that hold -1, 0 and 0
   */
  long apply(MemoryReader memory, Isa isa, long thrownObject, long nullMembers);

  /** From a class to a direct base. A virtual base's offset is that of an entry in the vtable. */
  record Step(long offset, boolean isVirtual) {}

  /** The address of a base of the object. */
  record ToBase(List<Step> path) implements Adjustment {
    public ToBase {
      path = List.copyOf(path);
    }

    @Override
    public long apply(MemoryReader memory, Isa isa, long thrownObject, long nullMembers) {
      int word = isa.wordSize();
      long address = thrownObject;
      for (Step step : path) {
        address +=
            step.isVirtual()
                ? signedWord(memory, memory.read(address, word) + step.offset(), word)
                : step.offset();
      }
      return address;
    }

    private static long signedWord(MemoryReader memory, long address, int word) {
      return Cursor.signExtend(memory.read(address, word), word * Byte.SIZE);
    }
  }

  /** The thrown pointer's value, adjusted as its pointee would be. Null stays null. */
  record PointerValue(Adjustment pointee) implements Adjustment {
    @Override
    public long apply(MemoryReader memory, Isa isa, long thrownObject, long nullMembers) {
      long pointer = memory.read(thrownObject, isa.wordSize());
      return pointer == 0 ? 0 : pointee.apply(memory, isa, pointer, nullMembers);
    }
  }

  /** The address of a member, some words into the object. */
  record ToMember(int words) implements Adjustment {
    @Override
    public long apply(MemoryReader memory, Isa isa, long thrownObject, long nullMembers) {
      return thrownObject + (long) words * isa.wordSize();
    }
  }

  /** What nullptr becomes (Itanium C++ ABI, section 2.3). */
  enum Null implements Adjustment {
    POINTER,

    /** The offset -1. */
    DATA_MEMBER,

    /** Two words, of which the first is 0. */
    MEMBER_FUNCTION;

    @Override
    public long apply(MemoryReader memory, Isa isa, long thrownObject, long nullMembers) {
      return switch (this) {
        case POINTER -> 0;
        case DATA_MEMBER -> nullMembers;
        case MEMBER_FUNCTION -> nullMembers + isa.wordSize();
      };
    }
  }
}
