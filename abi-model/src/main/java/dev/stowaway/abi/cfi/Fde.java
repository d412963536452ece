package dev.stowaway.abi.cfi;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.frame.EncodedPointer;
import java.util.Optional;

/**
 * A frame description entry: one function's part of the table (DWARF 5, section 6.4.1).
 *
 * @param instructions read it through a copy
 */
record Fde(Cie cie, AddressRange function, Optional<EncodedPointer> lsda, Cursor instructions) {
  /** Reads the fields that follow the length and the CIE pointer. */
  static Fde read(Cie cie, Cursor in) {
    AddressRange function = readRange(cie, in);
    Cursor data = in.take(cie.augmentation().sized() ? in.uleb() : 0);
    PointerEncoding lsda = cie.augmentation().lsdaEncoding();
    return new Fde(cie, function, Cie.optionalPointer(lsda, data, function.start()), in);
  }

  /** Reads only the first of those fields, which is all that an index needs. */
  static AddressRange readRange(Cie cie, Cursor in) {
    PointerEncoding encoding = cie.augmentation().addressEncoding();
    long start = encoding.address(in, 0, 0);
    long size = encoding.number(in);
    if (start < 0 || size < 0 || start + size < 0) {
      throw in.malformed("an FDE covers an impossible range of addresses");
    }
    return new AddressRange(start, start + size);
  }
}
