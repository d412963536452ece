package dev.stowaway.abi.lsda;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.cfi.PointerEncoding;
import dev.stowaway.abi.guest.MemoryReader;

/**
 * The last part of an LSDA. Pointers to type_info objects count backwards from its base, and the
 * lists of exception specifications count forwards.
 */
record TypeTable(MemoryReader memory, PointerEncoding encoding, Cursor base, long function) {
  /** Reads the two fields of the header that place the table. */
  static TypeTable read(MemoryReader memory, Cursor header, long function) {
    PointerEncoding encoding = PointerEncoding.read(header);
    long offset = encoding.omitted() ? 0 : header.uleb();
    return new TypeTable(memory, encoding, header.at(header.position() + offset), function);
  }

  /** The address of a type_info, or 0 for any type. The first index is 1. */
  long typeInfo(long index) {
    requirePresent();
    Cursor entry = base.at(base.position() - index * encoding.size(base));
    return encoding.pointer(entry, function).resolve(memory, base.wordSize());
  }

  /** Where the type indexes of a specification are. They end with 0. */
  Cursor specification(long selector) {
    requirePresent();
    return base.at(base.position() - selector - 1);
  }

  private void requirePresent() {
    if (encoding.omitted()) {
      throw base.malformed("an action needs the type table, and there is none");
    }
  }
}
