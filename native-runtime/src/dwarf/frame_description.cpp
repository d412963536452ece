// Finds and parses the FDE for an address.
#include <dlfcn.h>

#include "byte_reader.h"
#include "frame.h"

// libgcc keeps the tables that a program gives to __register_frame. A static program that registers
// none links none of that.
extern "C" [[gnu::weak]] STOWAWAY_EXPORT const void* _Unwind_Find_FDE(void* pc, void* bases);

namespace stowaway {
namespace {

// The binary search table of .eh_frame_hdr (Linux Standard Base 5.0, section 10.6.2), as all
// linkers encode it.
struct EhFrameHeader {
  std::uint8_t version, eh_frame_ptr_enc, fde_count_enc, table_enc;
  std::int32_t eh_frame_ptr;
  std::uint32_t fde_count;
};

struct TableEntry {
  std::int32_t initial_location, address;
};

// The last FDE that begins at or before the address, or 0. glibc's lookup takes no lock.
Word search_table(Word address) {
  dl_find_object object;
  if (_dl_find_object(pointer_to<void>(address), &object) != 0) return 0;
  const auto* header = static_cast<const EhFrameHeader*>(object.dlfo_eh_frame);
  if (header == nullptr || header->fde_count_enc != DW_EH_PE_udata4 ||
      header->table_enc != (DW_EH_PE_datarel | DW_EH_PE_sdata4) || header->fde_count == 0) {
    return 0;
  }
  const auto wanted = static_cast<std::intptr_t>(address - address_of(header));
  const auto* entry = reinterpret_cast<const TableEntry*>(header + 1);
  for (std::size_t count = header->fde_count; count > 1; count -= count / 2) {
    if (entry[count / 2].initial_location <= wanted) entry += count / 2;
  }
  return address_of(header) + entry->address;
}

// Reads an entry's length, and returns its end.
Word read_length(ByteReader& reader) {
  Word length = reader.read<std::uint32_t>();
  if (length == UINT32_MAX) length = reader.read<Word>();
  return reader.position + length;
}

struct Augmentation {
  bool has_data = false;
  std::uint8_t lsda_encoding = DW_EH_PE_omit;
};

Augmentation parse_cie(ByteReader reader, FrameDescription& description) {
  description.initial_end = read_length(reader);
  reader.position += sizeof(std::uint32_t);  // The CIE id.
  const std::uint8_t version = reader.read();
  const char* letters = pointer_to<char>(reader.position);
  while (reader.read() != 0) {}
  if (version >= 4) reader.position += 2;  // The sizes of an address and of a segment selector.
  description.code_alignment = reader.uleb128();
  description.data_alignment = reader.sleb128();
  description.return_address_register = version == 1 ? reader.read() : reader.uleb128();
  description.personality = 0;
  description.pointer_encoding = DW_EH_PE_absptr;
  description.signal_frame = description.b_key = false;

  Augmentation augmentation{*letters == 'z'};
  const Word data_length = augmentation.has_data ? reader.uleb128() : 0;
  description.initial_instructions = reader.position + data_length;
  for (; *letters != 0; letters++) {
    if (*letters == 'R') description.pointer_encoding = reader.read();
    if (*letters == 'P') description.personality = reader.encoded(reader.read());
    if (*letters == 'L') augmentation.lsda_encoding = reader.read();
    if (*letters == 'S') description.signal_frame = true;
    if (*letters == 'B') description.b_key = true;
  }
  return augmentation;
}

// Returns the size of the function.
Word parse_fde(Word fde, FrameDescription& description) {
  ByteReader reader{fde};
  description.end = read_length(reader);
  const Word place = reader.position;
  const Augmentation augmentation = parse_cie({place - reader.read<std::uint32_t>()}, description);
  description.function_start = reader.encoded(description.pointer_encoding);
  const Word size = reader.encoded(description.pointer_encoding & 0x0f);
  const Word data_length = augmentation.has_data ? reader.uleb128() : 0;
  description.instructions = reader.position + data_length;
  description.lsda =
      augmentation.lsda_encoding == DW_EH_PE_omit ? 0 : reader.encoded(augmentation.lsda_encoding);
  return size;
}

bool covers(Word fde, Word address, FrameDescription& description) {
  if (fde == 0) return false;
  const Word size = parse_fde(fde, description);
  if (size != 0) return address - description.function_start < size;
  // A function with no code starts where the next does, and lld lists only the first of the two.
  for (ByteReader reader{description.end}; load<std::uint32_t>(reader.position) != 0;) {
    const Word entry = reader.position;
    const Word end = read_length(reader);
    const bool is_cie = reader.read<std::uint32_t>() == 0;
    const Word each_size = is_cie ? 0 : parse_fde(entry, description);
    if (address - description.function_start < each_size) return true;
    reader.position = end;
  }
  return false;
}

}  // namespace

bool describe(const Registers& frame, FrameDescription& description) {
  if (frame.pc() == 0) return false;
  const Word address = frame.call_address();
  if (covers(search_table(address), address, description)) return true;
  Word bases[3];
  if (_Unwind_Find_FDE != nullptr &&
      covers(address_of(_Unwind_Find_FDE(pointer_to<void>(address), bases)), address,
             description)) {
    return true;
  }
  description = {};
  description.signal_frame = true;
  return (!frame.is_interrupted() || is_code(frame.pc())) && is_signal_trampoline(frame.pc());
}

bool is_code(Word address) {
  dl_find_object object;
  return _dl_find_object(pointer_to<void>(address), &object) == 0;
}

}  // namespace stowaway
