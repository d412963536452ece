// The length of any x86-64 instruction, and the effect of those that move the stack or the program
// counter (Intel's Software Developer's Manual, volume 2, chapter 2 and appendix A).
#include "byte_reader.h"
#include "path.h"

namespace stowaway {
namespace {

constexpr unsigned rsp = 4, rbp = 5, no_base = 16;
constexpr unsigned map_0f = 0x100, map_0f38 = 0x200, map_0f3a = 0x300;

// The opcode maps, a row for each high digit. m: a ModRM byte; b, w, z, q: an immediate of 1, 2, 4
// (2 after 0x66) or 8 bytes; B, Z: both; p: a prefix; x: not valid, or a trap.
// clang-format off
constexpr char one_byte_map[] =
    "mmmmbzxxmmmmbzx." "mmmmbzxxmmmmbzxx" "mmmmbzpxmmmmbzpx" "mmmmbzpxmmmmbzpx"
    "pppppppppppppppp" "................" "xx.mppppzZbB...." "bbbbbbbbbbbbbbbb"
    "BZxBmmmmmmmmmmmm" "..........x....." "qqqq....bz......" "bbbbbbbbzzzzzzzz"
    "BBw...BZx.xxxbxx" "mmmmxxx.mmmmmmmm" "bbbbbbbbzzxb...." "pxppx.mm......mm";
constexpr char two_byte_map[] =
    "mmmmx.....xxxm.x" "mmmmmmmmmmmmmmmm" "mmmmxxxxmmmmmmmm" "......x..x.xxxxx"
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmxxmmmm"
    "zzzzzzzzzzzzzzzz" "mmmmmmmmmmmmmmmm" "...mBmxx...mBmmm" "mmmmmmmmmxBmmmmm"
    "mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmx";
// clang-format on

struct Instruction {
  unsigned opcode = 0;  // With its map.
  char form = 0;
  unsigned rex = 0;
  bool short_operand = false;
  unsigned reg = 0;
  unsigned base = no_base;  // The register operand, or the base of an address with no index.
  bool direct = false;
  Word displacement = 0;
  Word immediate = 0;

  explicit Instruction(ByteReader& code) {
    read_opcode(code);
    if (form == 'm' || form == 'B' || form == 'Z') read_modrm(code);
    if ((opcode == 0xf6 || opcode == 0xf7) && reg % 8 < 2) form = opcode == 0xf6 ? 'B' : 'Z';
    if (opcode >= 0xb8 && opcode <= 0xbf && (rex & 8) != 0) form = 'q';
    if (form == 'z' || form == 'Z') form = short_operand && (rex & 8) == 0 ? 'w' : 'z';
    if (form == 'b' || form == 'B') immediate = sign_extend(code.read(), 8);
    if (form == 'w') immediate = code.read<std::int16_t>();
    if (form == 'z') immediate = code.read<std::int32_t>();
    if (form == 'q') immediate = code.read<Word>();
  }

  void read_opcode(ByteReader& code) {
    for (opcode = code.read(); one_byte_map[opcode] == 'p'; opcode = code.read()) {
      short_operand |= opcode == 0x66;
      rex = opcode >> 4 == 4 ? opcode : 0;
    }
    const unsigned map = read_escape(code);
    if (map != 0) opcode = map | code.read();
    if (map > map_0f) {
      form = map == map_0f3a ? 'B' : 'm';
    } else {
      form = (map == 0 ? one_byte_map : two_byte_map)[opcode & 0xff];
    }
  }

  // The opcode map that an escape, or a VEX or EVEX prefix, selects.
  [[nodiscard]] unsigned read_escape(ByteReader& code) const {
    switch (opcode) {
      case 0x0f:
        if ((load<std::uint8_t>(code.position) & ~2) != 0x38) return map_0f;
        return code.read() == 0x38 ? map_0f38 : map_0f3a;
      case 0xc5: code.position++; return map_0f;
      case 0xc4:
      case 0x62: {
        const unsigned map = (code.read() & 7) << 8;
        code.position += opcode == 0xc4 ? 1 : 2;
        return map;
      }
      default: return 0;
    }
  }

  void read_modrm(ByteReader& code) {
    const unsigned modrm = code.read();
    const unsigned mod = modrm >> 6;
    reg = field(modrm, 3, 3) | (rex & 4) << 1;
    direct = mod == 3;
    unsigned low = modrm & 7;
    bool indexed = false;
    if (!direct && low == rsp) {
      const unsigned sib = code.read();
      low = sib & 7;
      indexed = field(sib, 3, 3) != rsp || (rex & 2) != 0;
    }
    const bool absolute = mod == 0 && low == rbp;
    if (mod == 1) displacement = sign_extend(code.read(), 8);
    if (mod == 2 || absolute) displacement = code.read<std::int32_t>();
    if (!indexed && !absolute) base = low | (rex & 1) << 3;
  }
};

// A call leaves the stack pointer at a multiple of 16, so a return address is 8 past one. A path
// that has run past a call that never returns, and into the next function, fails this test.
Flow leave(Path& path, Flow flow) {
  Word& sp = path.registers.sp();
  if (sp % 16 == 8 && sp >= path.floor && !path.builds) {
    path.load_return_address(sp);
    sp += 8;
  }
  return flow;
}

// A jump table cannot be read, but its cases lie among the code that follows. So in a frame that
// has been built, a path may also run on past a jump.
Flow jump(Path& path) {
  if (!path.builds || path.registers.sp() % 16 != 0) return leave(path, Flow::jump);
  return path.target != 0 ? Flow::branch : Flow::next;
}

// The stack pointer moves by an unknown amount. A frame pointer still measures the frame.
Flow resize(Path& path, Flow otherwise) {
  if (!path.builds || !path.has_frame_pointer()) return otherwise;
  path.registers.sp() &= -16;
  return Flow::next;
}

// mov and lea.
Flow move(const Instruction& instruction, Path& path) {
  Registers& registers = path.registers;
  const bool stores = instruction.opcode == 0x89;
  if (stores && !instruction.direct) return Flow::next;
  const unsigned to = stores ? instruction.base : instruction.reg;
  const unsigned from = stores ? instruction.reg : instruction.base;
  const bool loads = instruction.opcode == 0x8b && !instruction.direct;
  const Word value = (from == rsp ? registers.sp() : registers.fp()) + instruction.displacement;
  if (to == rbp && from == rsp) registers.fp() = loads ? path.read(value) : value;
  if (to != rsp) return Flow::next;
  if (loads || (from != rsp && from != rbp)) return resize(path, path.lose_sp());
  registers.sp() = value;
  return Flow::next;
}

// A path from a function's start has not begun there if it calls with a misaligned stack.
Flow call(const Path& path) {
  return path.builds && path.registers.sp() % 16 != 0 ? Flow::dead_end : Flow::call;
}

}  // namespace

Flow execute(Path& path) {
  Registers& registers = path.registers;
  Word& sp = registers.sp();
  ByteReader code{registers.pc()};
  const Instruction instruction(code);
  registers.pc() = code.position;
  path.target = code.position + instruction.immediate;
  const unsigned extension = instruction.reg % 8;
  const bool on_sp = instruction.direct && instruction.base == rsp;
  switch (instruction.opcode) {
    case 0x55:
      if ((instruction.rex & 1) == 0) path.store_fp(sp - 8);
      [[fallthrough]];
    case 0x50 ... 0x54:  // push
    case 0x56 ... 0x57:
    case 0x68:
    case 0x6a:
    case 0x9c: sp -= 8; return Flow::next;
    case 0xc9: sp = registers.fp(); [[fallthrough]];  // leave
    case 0x5d:
      if ((instruction.rex & 1) == 0) registers.fp() = path.read(sp);
      [[fallthrough]];
    case 0x58 ... 0x5c:  // pop
    case 0x5e ... 0x5f:
    case 0x9d: sp += 8; return Flow::next;
    case 0x81:  // add or sub, or else and
    case 0x83:
      if (!on_sp || extension == 7) return Flow::next;
      if (extension != 0 && extension != 5) return resize(path, Flow::lost);
      sp += extension == 0 ? instruction.immediate : -instruction.immediate;
      return Flow::next;
    case 0x01:  // add or sub of a register
    case 0x29: return on_sp ? resize(path, Flow::lost) : Flow::next;
    case 0x89:
    case 0x8b:
    case 0x8d: return move(instruction, path);
    case 0x70 ... 0x7f:
    case 0xe0 ... 0xe3:
    case map_0f + 0x80 ... map_0f + 0x8f: return Flow::branch;
    case 0xe8: return call(path);
    case 0xe9:
    case 0xeb: return jump(path);
    case 0xc2:
    case 0xc3: return leave(path, Flow::returns);
    case 0xff:
      path.target = 0;
      if (extension == 6) sp -= 8;
      return extension == 4 ? jump(path) : extension == 2 ? call(path) : Flow::next;
    default: return instruction.form == 'x' ? Flow::dead_end : Flow::next;
  }
}

// A push of rax or of a callee-saved register, or a subtraction from rsp.
Word prologue_before(Word address) {
  for (Word at = address - 1; address - at < page_bytes; at--) {
    if (at % page_bytes == page_bytes - 1 && !is_readable(at)) break;
    const auto byte = [at](Word offset) { return load<std::uint8_t>(at + offset); };
    if (byte(0) == 0x50 || byte(0) == 0x53 || byte(0) == 0x55) return at;
    if (byte(0) == 0x41 && byte(1) >> 2 == 0x54 >> 2) return at;
    if (byte(0) == 0x48 && (byte(1) & ~2) == 0x81 && byte(2) == 0xec) return at;
  }
  return 0;
}

Word callee_before(Word return_address) {
  const bool direct = load<std::uint8_t>(return_address - 5) == 0xe8;
  return direct ? return_address + load<std::int32_t>(return_address - 4) : 0;
}

// Going back from the shortest form, so that the bytes that are read belong to the call if any
// does.
bool follows_call(Word return_address) {
  for (Word length = 2; length <= 7; length++) {
    ByteReader code{return_address - length};
    const auto opcode = load<std::uint8_t>(code.position);
    if (opcode == 0xe8 && length == 5) return true;
    if (opcode == 0xff && Instruction(code).reg == 2 && code.position == return_address)
      return true;
  }
  return false;
}

}  // namespace stowaway
