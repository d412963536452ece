package dev.stowaway.unwinder.hooks;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.EncodedPointer;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.frame.SigningKey;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.guest.LoadedObject;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.abi.memory.Memory;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The tables of a few ARM64 functions that all have the same frame: 32 bytes, with x19, d8 and the
 * return address saved in it.
 */
final class TinyProgram implements LoadedObject {
  static final int FRAME_SIZE = 32;
  static final int X19 = 19;
  static final int LR = 30;
  static final int SP = 31;
  static final int D8 = 72;
  static final Map<Integer, Long> SAVED_AT = Map.of(X19, -32L, D8, -24L, LR, -8L);

  private static final int SIZE = 0x100;
  private static final long LIBRARY = 0x4000;
  private static final List<String> SYMBOLS =
      List.of(
          AbiFunction.CXX_PERSONALITY.symbol(),
          "_Unwind_RaiseException",
          "_Unwind_Resume",
          "__cxa_throw",
          "__cxa_rethrow",
          "__cxa_begin_catch",
          "__cxa_end_catch",
          "__cxa_free_exception",
          "__cxa_current_exception_type",
          "_ZSt19uncaught_exceptionsv",
          "_ZSt13get_terminatev");

  /** The functions, by what their tables say. */
  enum Function {
    OUTERMOST,
    PLAIN,
    CLEANS_UP,
    CATCHES,
    SIGNS_AND_CATCHES,
    NOEXCEPT,
    NO_UNWIND_ENTRY;

    long start() {
      return 0x2000 + (long) ordinal() * SIZE;
    }

    /** Where its one call returns to. */
    long afterCall() {
      return start() + 0x14;
    }

    long landingPad() {
      return start() + 0x40;
    }

    private long lsda() {
      return start() + 0x4000;
    }
  }

  static long addressOf(String symbol) {
    return LIBRARY + SYMBOLS.indexOf(symbol) * 16L;
  }

  /** Writes the exception tables. The handlers are {@code catch (...)}. */
  static void writeTables(Memory memory) {
    int omit = 0xff;
    int uleb128 = 0x01;
    int absolute = 0x00;
    write(memory, Function.NOEXCEPT, omit, omit, uleb128, 0);
    write(memory, Function.CLEANS_UP, omit, omit, uleb128, 8, 0, 0x20, 0x40, 0, 0x40, 0x20, 0, 0);
    for (Function each : List.of(Function.CATCHES, Function.SIGNS_AND_CATCHES)) {
      write(memory, each, omit, absolute, 16, uleb128, 4, 0, 0x20, 0x40, 1, 1, 0);
    }
  }

  private static void write(Memory memory, Function function, int... bytes) {
    for (int i = 0; i < bytes.length; i++) {
      memory.write(function.lsda() + i, 1, bytes[i]);
    }
  }

  @Override
  public Optional<FrameDescription> describe(long address) {
    return functionAt(address)
        .filter(function -> function != Function.NO_UNWIND_ENTRY)
        .map(TinyProgram::describe);
  }

  private static FrameDescription describe(Function function) {
    AddressRange range = new AddressRange(function.start(), function.start() + SIZE);
    Map<Integer, RegisterRule> rules =
        Map.of(
            X19,
            new RegisterRule.Offset(SAVED_AT.get(X19)),
            D8,
            new RegisterRule.Offset(SAVED_AT.get(D8)),
            LR,
            function == Function.OUTERMOST
                ? new RegisterRule.Undefined()
                : new RegisterRule.Offset(SAVED_AT.get(LR)));
    SigningKey key = function == Function.SIGNS_AND_CATCHES ? SigningKey.A : SigningKey.NONE;
    UnwindRow row =
        new UnwindRow(range, new CfaRule.RegisterOffset(SP, FRAME_SIZE), rules, LR, key, 0);
    Optional<Function> withTable =
        Optional.of(function).filter(each -> each != Function.OUTERMOST && each != Function.PLAIN);
    return new FrameDescription(
        range,
        row,
        false,
        withTable.map(
            each -> new EncodedPointer(addressOf(AbiFunction.CXX_PERSONALITY.symbol()), false)),
        withTable.map(each -> new EncodedPointer(each.lsda(), false)));
  }

  private static Optional<Function> functionAt(long address) {
    return Stream.of(Function.values())
        .filter(each -> address >= each.start() && address < each.start() + SIZE)
        .findFirst();
  }

  @Override
  public Optional<Symbol> symbol(String name) {
    return Optional.of(name).filter(SYMBOLS::contains).map(n -> new Symbol(n, addressOf(n), 16));
  }

  @Override
  public Optional<Symbol> symbolAt(long address) {
    return functionAt(address)
        .map(each -> new Symbol(each.name(), each.start(), SIZE))
        .or(
            () ->
                SYMBOLS.stream()
                    .filter(n -> addressOf(n) == address)
                    .findFirst()
                    .flatMap(this::symbol));
  }

  @Override
  public String name() {
    return "tiny";
  }

  @Override
  public AddressRange extent() {
    return new AddressRange(0x2000, 0x5000);
  }

  @Override
  public List<AddressRange> text() {
    return List.of(extent());
  }

  @Override
  public Optional<AddressRange> section(String name) {
    return name.equals(".text") ? Optional.of(extent()) : Optional.empty();
  }

  @Override
  public boolean imports(String name) {
    return false;
  }
}
