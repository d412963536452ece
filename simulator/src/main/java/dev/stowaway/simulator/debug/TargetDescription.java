package dev.stowaway.simulator.debug;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.emulator.debug.RegisterSet.Register;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Tells gdb the ISA and its registers (its manual, "Target Descriptions"). */
final class TargetDescription {
  private static final String VECTOR =
      """
      <vector id="f" type="ieee_single" count="4"/><vector id="d" type="ieee_double" count="2"/>
      <vector id="b" type="int8" count="16"/><vector id="h" type="int16" count="8"/>
      <vector id="s" type="int32" count="4"/><vector id="q" type="int64" count="2"/>
      <union id="vec128"><field name="v4_float" type="f"/><field name="v2_double" type="d"/>
      <field name="v16_int8" type="b"/><field name="v8_int16" type="h"/>
      <field name="v4_int32" type="s"/><field name="v2_int64" type="q"/>
      <field name="uint128" type="uint128"/></union>
      """;

  /** The low bits of x86's EFLAGS (Intel SDM, volume 1, section 3.4.3). */
  private static final List<String> FLAGS =
      List.of("CF", "", "PF", "", "AF", "", "ZF", "SF", "TF", "IF", "DF", "OF");

  private TargetDescription() {}

  static String of(Isa isa, List<Register> registers) {
    String architecture =
        switch (isa) {
          case X86_64 -> "i386:x86-64";
          case ARM64 -> "aarch64";
          case ARM, CORTEX_M -> "arm";
        };
    StringBuilder xml = new StringBuilder("<?xml version=\"1.0\"?><target version=\"1.0\">");
    xml.append("<architecture>%s</architecture>".formatted(architecture));
    xml.append("<osabi>%s</osabi>".formatted(isa == Isa.CORTEX_M ? "none" : "GNU/Linux"));
    registers.stream()
        .collect(Collectors.groupingBy(Register::feature, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (feature, members) -> {
              xml.append(
                  "<feature name=\"org.gnu.gdb.%s\">%s%s".formatted(feature, VECTOR, flags()));
              members.forEach(register -> xml.append(describe(register)));
              xml.append("</feature>");
            });
    return xml.append("</target>").toString();
  }

  private static String flags() {
    return IntStream.range(0, FLAGS.size())
        .mapToObj(
            bit ->
                "<field name=\"%s\" start=\"%d\" end=\"%d\"/>".formatted(FLAGS.get(bit), bit, bit))
        .collect(Collectors.joining("", "<flags id=\"eflags\" size=\"4\">", "</flags>"));
  }

  private static String describe(Register register) {
    String type =
        switch (register.kind()) {
          case PROGRAM_COUNTER -> "code_ptr";
          case STACK_POINTER -> "data_ptr";
          case FLOAT -> register.size() == Double.BYTES ? "ieee_double" : "i387_ext";
          case VECTOR -> "vec128";
          case STATUS -> register.name().equals("eflags") ? "eflags" : "int";
          case INTEGER, FIXED -> "int";
        };
    return "<reg name=\"%s\" bitsize=\"%d\" type=\"%s\"/>"
        .formatted(register.name(), register.size() * Byte.SIZE, type);
  }
}
