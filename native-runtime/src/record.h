// A record stands for one throw or rethrow, from its start until its handler ends.
#pragma once

#include <unwind.h>

#include "config.h"
#include "isa.h"

namespace stowaway {

// Threads must not share a cache line.
constexpr std::size_t record_alignment = BY_PLATFORM(64, alignof(Word));

// A counted record is unwinding, and is in the uncaught count. As in libstdc++, that is so for a
// foreign exception only after "throw;".
enum class RecordState : std::uint8_t { unwinding, counted, caught };

// The stubs depend on the first member, and on the size.
struct alignas(record_alignment) Record {
  Word return_address;  // Where the frame really returns to.
  Word displaced;  // The slot's earlier bits: that address, perhaps signed, or an older record.
  Word* slot;      // Null unless the record is stashed.
  _Unwind_Exception* exception;
  void* caught_as;  // The handler's parameter, or the LSDA of a violated specification.
  // What a query last found above this record: a record's number and a count, each plus 1.
  std::uint16_t older_caught, older_uncaught;
  std::int16_t selector;  // Of a violated specification.
  std::uint16_t number;   // Its place in the arena.
  RecordState state;
#ifdef __ARM_EABI__
  // What the landing has worked out about the frame, so that its table need not be read again.
  Word landing_sp;  // 0 unless the record is stashed.
  Registers caller;
#endif

  [[nodiscard]] bool is_caught() const { return state == RecordState::caught; }

  STOWAWAY_INLINE void forget_slot() {
    store_relaxed<Word*>(slot, nullptr);
#ifdef __ARM_EABI__
    store_relaxed<Word>(landing_sp, 0);
#endif
  }
};
static_assert(sizeof(Record) == STOWAWAY_RECORD_BYTES);
static_assert(STOWAWAY_RECORDS > 0 && STOWAWAY_RECORDS < UINT16_MAX,
              "STOWAWAY_RECORDS must be from 1 to 65534");

// The arena, and a stub of code for each record in it. A slot holds the stub's address, so a return
// into a record goes on to the real address, and other unwinders can walk through.
extern "C" STOWAWAY_HIDDEN Record stowaway_records[STOWAWAY_RECORDS];
extern "C" STOWAWAY_HIDDEN const char stowaway_stubs[];

STOWAWAY_INLINE Word stub_of(const Record& record) {
  return address_of(stowaway_stubs) + record.number * stub_bytes + code_pointer_tag;
}

STOWAWAY_INLINE bool is_stub(Word value) {
  return strip(value) - address_of(stowaway_stubs) < STOWAWAY_RECORDS * stub_bytes;
}

inline Record& record_of_stub(Word value) {
  return stowaway_records[(strip(value) - address_of(stowaway_stubs)) / stub_bytes];
}

// The record that a return address stands for, or null.
STOWAWAY_INLINE Record* record_in(Word value) {
  return is_stub(value) ? &record_of_stub(value) : nullptr;
}

// A record that is in no slot yet.
Record& create_record(_Unwind_Exception* exception, RecordState state);
void free_record(Record& record);

// Whether any stack has a record, or an unwinding one. If not, a query needs no walk.
bool any_record();
bool any_unwinding_record();

// The lowest slot at or above an address that any stack has a record in, or 0.
Word nearest_slot_above(Word address);

// Frees the records that longjmp, or the deletion of a task, has left behind in the slot that this
// one now heads.
void free_abandoned(const Record& head);

}  // namespace stowaway
