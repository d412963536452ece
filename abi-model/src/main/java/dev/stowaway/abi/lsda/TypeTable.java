package dev.stowaway.abi.lsda;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.cfi.PointerEncoding;
import dev.stowaway.abi.isa.ExceptionAbi;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.MemoryReader;
import java.util.function.LongSupplier;

/**
 * The last part of an LSDA. Pointers to type_info objects count backwards from its base, and the
 * lists of exception specifications count forwards.
 */
record TypeTable(
    Isa isa, MemoryReader memory, PointerEncoding encoding, Cursor base, long function) {
  /** Reads the two fields of the header that place the table. */
  static TypeTable read(Isa isa, MemoryReader memory, Cursor header, long function) {
    PointerEncoding encoding = PointerEncoding.read(header);
    long offset = encoding.omitted() ? 0 : header.uleb();
    Cursor base = header.at(header.position() + offset);
    return new TypeTable(
        isa, memory, encoding.omitted() ? encoding : actual(isa, encoding), base, function);
  }

  /** Under EHABI the platform says what an entry means, and clang's header does not repeat it. */
  private static PointerEncoding actual(Isa isa, PointerEncoding stated) {
    return switch (isa) {
      case ARM64, X86_64 -> stated;
      case ARM -> PointerEncoding.GOT_RELATIVE;
      case CORTEX_M -> PointerEncoding.RELATIVE;
    };
  }

  /** The address of a type_info, or 0 for any type. The first index is 1. */
  long typeInfo(long index) {
    requirePresent();
    return next(base.at(base.position() - index * encoding.size(base)));
  }

  private long next(Cursor entry) {
    return encoding.pointer(entry, function).resolve(memory, base.wordSize());
  }

  /** Gives the type_infos of a specification one by one, and then 0. */
  LongSupplier specification(long selector) {
    requirePresent();
    long start = -selector - 1;
    if (isa.exceptionAbi() == ExceptionAbi.EHABI) {
      // The list holds entries like those before the base, not their indexes.
      Cursor entries = base.at(base.position() + start * base.wordSize());
      return () -> next(entries);
    }
    Cursor indexes = base.at(base.position() + start);
    return () -> {
      long index = indexes.uleb();
      return index == 0 ? 0 : typeInfo(index);
    };
  }

  private void requirePresent() {
    if (encoding.omitted()) {
      throw base.malformed("an action needs the type table, and there is none");
    }
  }
}
