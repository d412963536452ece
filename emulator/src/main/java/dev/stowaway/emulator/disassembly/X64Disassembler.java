package dev.stowaway.emulator.disassembly;

import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.dec.ByteArrayCodeReader;
import com.github.icedland.iced.x86.dec.Decoder;
import com.github.icedland.iced.x86.fmt.FormatterOptions;
import com.github.icedland.iced.x86.fmt.StringOutput;
import com.github.icedland.iced.x86.fmt.gas.GasFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Disassembles x86-64 with iced, in the GNU syntax that objdump prints. */
final class X64Disassembler implements Disassembler {
  private static final int BITNESS = 64;

  private final GasFormatter formatter = new GasFormatter();

  X64Disassembler() {
    FormatterOptions options = formatter.getOptions();
    options.setUppercaseHex(false);
    options.setSmallHexNumbersInDecimal(false);
    options.setBranchLeadingZeros(false);
    options.setShowBranchSize(false);
    options.setRipRelativeAddresses(true);
    options.setShowZeroDisplacements(true);
  }

  @Override
  public List<DisassemblyLine> disassemble(byte[] code, long address) {
    List<DisassemblyLine> lines = new ArrayList<>();
    ByteArrayCodeReader reader = new ByteArrayCodeReader(code);
    Decoder decoder = new Decoder(BITNESS, reader);
    int offset = 0;
    while (offset < code.length) {
      // A failed attempt may have read on, and the next one starts a single byte further.
      reader.setPosition(offset);
      decoder.setIP(address + offset);
      DisassemblyLine line = decode(decoder, code[offset]);
      lines.add(line);
      offset += line.length();
    }
    return lines;
  }

  private DisassemblyLine decode(Decoder decoder, byte firstByte) {
    long address = decoder.getIP();
    var decoded = decoder.decode();
    if (decoded.isInvalid()) {
      return DisassemblyLine.undecodedByte(address, firstByte);
    }
    StringOutput text = new StringOutput();
    formatter.format(decoded, text);
    OptionalLong target =
        decoded.getOp0Kind() == OpKind.NEAR_BRANCH64
            ? OptionalLong.of(decoded.getNearBranchTarget())
            : OptionalLong.empty();
    return new DisassemblyLine(address, decoded.getLength(), text.toString(), target);
  }
}
