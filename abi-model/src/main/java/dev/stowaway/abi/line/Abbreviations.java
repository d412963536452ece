package dev.stowaway.abi.line;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.line.DebugEntry.Attribute;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The layouts of a unit's entries, by their codes (DWARF 5, section 7.5.3). */
final class Abbreviations {
  private record Field(Optional<Attribute> attribute, int form, long constant) {}

  private record Abbreviation(int tag, boolean hasChildren, List<Field> fields) {}

  private final Map<Long, Abbreviation> byCode = new HashMap<>();
  private final DebugSections sections;

  Abbreviations(DebugSections sections, long offset) {
    this.sections = sections;
    Cursor in = sections.at(".debug_abbrev", offset);
    for (long code = in.uleb(); code != 0; code = in.uleb()) {
      byCode.put(code, new Abbreviation((int) in.uleb(), in.u8() != 0, fields(in)));
    }
  }

  private List<Field> fields(Cursor in) {
    List<Field> fields = new ArrayList<>();
    while (true) {
      sections.countKept();
      long attribute = in.uleb();
      int form = (int) in.uleb();
      if (attribute == 0 && form == 0) {
        return fields;
      }
      long constant = form == Form.IMPLICIT_CONST ? in.sleb() : 0;
      fields.add(new Field(Attribute.of(attribute), form, constant));
    }
  }

  /** The next entry, or null for the one that ends a list of children. */
  @Nullable DebugEntry read(Cursor in, Form.Encoding unit) {
    long position = in.position();
    long code = in.uleb();
    if (code == 0) {
      return null;
    }
    Abbreviation layout = byCode.get(code);
    if (layout == null) {
      throw in.malformed("there is no abbreviation " + Long.toUnsignedString(code));
    }
    Map<Attribute, Form.Value> values = new EnumMap<>(Attribute.class);
    for (Field field : layout.fields()) {
      Form.Value value =
          field.form() == Form.IMPLICIT_CONST
              ? new Form.Value(Form.Kind.CONSTANT, field.constant())
              : Form.read(in, field.form(), unit);
      field.attribute().ifPresent(attribute -> values.put(attribute, value));
    }
    sections.countRead(layout.fields().size());
    return new DebugEntry(position, layout.tag(), layout.hasChildren(), values);
  }
}
