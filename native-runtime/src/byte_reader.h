// Reads the numbers of unwind tables and LSDAs: DWARF 5, section 7.6, and the DW_EH_PE encodings of
// the Linux Standard Base 5.0, section 10.5.1.
#pragma once

#include "support.h"

namespace stowaway {

enum : std::uint8_t {
  DW_EH_PE_absptr = 0x00,
  DW_EH_PE_uleb128 = 0x01,
  DW_EH_PE_udata2 = 0x02,
  DW_EH_PE_udata4 = 0x03,
  DW_EH_PE_udata8 = 0x04,
  DW_EH_PE_sleb128 = 0x09,
  DW_EH_PE_sdata2 = 0x0a,
  DW_EH_PE_sdata4 = 0x0b,
  DW_EH_PE_sdata8 = 0x0c,
  DW_EH_PE_pcrel = 0x10,
  DW_EH_PE_datarel = 0x30,
  DW_EH_PE_indirect = 0x80,
  DW_EH_PE_omit = 0xff,
};

struct ByteReader {
  Word position;

  template <class T = std::uint8_t>
  STOWAWAY_INLINE T read() {
    position += sizeof(T);
    return load<T>(position - sizeof(T));
  }

  STOWAWAY_INLINE Word uleb128() {
    const Word first = read();
    if (first < 0x80) return first;
    ByteReader rest = *this;  // A copy, so that this reader can stay in a register.
    const Word value = rest.long_uleb128(first);
    *this = rest;
    return value;
  }

  [[gnu::noinline]] Word long_uleb128(Word first) { return (first & 0x7f) | uleb128() << 7; }

  STOWAWAY_INLINE std::intptr_t sleb128() {
    const Word start = position;
    const Word value = uleb128();
    const unsigned width = 7 * (position - start);
    return static_cast<std::intptr_t>(width < word_bits ? sign_extend(value, width) : value);
  }

#ifdef __ARM_EABI__
  // A call-site table has no other encoding here, and nothing else has encoded pointers.
  STOWAWAY_INLINE Word encoded(std::uint8_t /*encoding*/) { return uleb128(); }
#else
  STOWAWAY_INLINE Word encoded(std::uint8_t encoding) {
    if (encoding == DW_EH_PE_uleb128) return uleb128();
    const Word place = position;
    Word value = (encoding & 0x0f) == DW_EH_PE_sdata4 ? read<std::int32_t>() : number(encoding);
    if (value == 0) return 0;
    if ((encoding & 0x70) == DW_EH_PE_pcrel) value += place;
    return (encoding & DW_EH_PE_indirect) != 0 ? load(value) : value;
  }

  Word number(std::uint8_t encoding) {
    switch (encoding & 0x0f) {
      case DW_EH_PE_uleb128: return uleb128();
      case DW_EH_PE_sleb128: return sleb128();
      case DW_EH_PE_udata2: return read<std::uint16_t>();
      case DW_EH_PE_sdata2: return read<std::int16_t>();
      case DW_EH_PE_udata4: return read<std::uint32_t>();
      default: return read<Word>();
    }
  }
#endif
};

}  // namespace stowaway
