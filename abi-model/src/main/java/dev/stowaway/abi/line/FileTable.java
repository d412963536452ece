package dev.stowaway.abi.line;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.bytes.Lazy;
import dev.stowaway.abi.bytes.StringTable;
import java.util.ArrayList;
import java.util.List;

/** The folders and files that a line program names by number (DWARF 5, section 6.2.4). */
final class FileTable {
  private static final int MAX_ENTRIES = 100_000;

  private static final int LNCT_PATH = 1;
  private static final int LNCT_DIRECTORY_INDEX = 2;

  // The forms that section 6.2.4.1 allows, apart from those of split DWARF.
  private static final int FORM_DATA2 = 0x05;
  private static final int FORM_DATA4 = 0x06;
  private static final int FORM_DATA8 = 0x07;
  private static final int FORM_STRING = 0x08;
  private static final int FORM_BLOCK = 0x09;
  private static final int FORM_DATA1 = 0x0b;
  private static final int FORM_STRP = 0x0e;
  private static final int FORM_UDATA = 0x0f;
  private static final int FORM_DATA16 = 0x1e;
  private static final int FORM_LINE_STRP = 0x1f;

  /** The sections .debug_str and .debug_line_str. */
  record Strings(Lazy<StringTable> general, Lazy<StringTable> lines) {}

  private record Entry(String path, long directory) {}

  private record Lists(List<Entry> directories, List<Entry> files) {}

  private record Field(int content, int form) {}

  private final Cursor in;
  private final int version;
  private final int offsetSize;
  private final Strings strings;
  private final Lazy<Lists> lists = new Lazy<>(this::decode);

  /** Takes the rest of a header, and decodes it when a path is first needed. */
  FileTable(Cursor in, int version, int offsetSize, Strings strings) {
    this.in = in;
    this.version = version;
    this.offsetSize = offsetSize;
    this.strings = strings;
  }

  /** A relative file is in its folder, and a relative folder is in folder 0. */
  String path(long file) {
    List<Entry> directories = lists.get().directories();
    Entry entry = get(lists.get().files(), file);
    String path = join(get(directories, entry.directory()).path(), entry.path());
    return entry.directory() == 0 ? path : join(directories.get(0).path(), path);
  }

  private Lists decode() {
    Cursor table = in.copy();
    return version >= 5
        ? new Lists(readDescribed(table), readDescribed(table))
        : new Lists(readListed(table, false), readListed(table, true));
  }

  /** Before version 5, a list ends with an empty name, and its entry 0 is in .debug_info. */
  private List<Entry> readListed(Cursor table, boolean ofFiles) {
    List<Entry> entries = new ArrayList<>(List.of(new Entry("", 0)));
    for (String path = table.string(); !path.isEmpty(); path = table.string()) {
      add(entries, new Entry(path, ofFiles ? table.uleb() : 0));
      if (ofFiles) {
        table.uleb(); // the time
        table.uleb(); // the size
      }
    }
    return entries;
  }

  /** In version 5, a list starts with the fields that each entry has. */
  private List<Entry> readDescribed(Cursor table) {
    List<Field> fields = new ArrayList<>();
    for (int left = table.u8(); left > 0; left--) {
      fields.add(new Field((int) table.uleb(), (int) table.uleb()));
    }
    List<Entry> entries = new ArrayList<>();
    for (long left = table.uleb(); left != 0; left--) {
      if (fields.isEmpty()) {
        // Such entries would take memory here, and none of the file.
        throw table.malformed("its files or folders have no fields");
      }
      String path = "";
      long directory = 0;
      for (Field field : fields) {
        switch (field.content()) {
          case LNCT_PATH -> path = string(table, field.form());
          case LNCT_DIRECTORY_INDEX -> directory = number(table, field.form());
          default -> skip(table, field.form());
        }
      }
      add(entries, new Entry(path, directory));
    }
    return entries;
  }

  private String string(Cursor table, int form) {
    return switch (form) {
      case FORM_STRING -> table.string();
      case FORM_STRP -> strings.general().get().get(table.unsigned(offsetSize));
      case FORM_LINE_STRP -> strings.lines().get().get(table.unsigned(offsetSize));
      default -> throw table.malformed("a path has the unknown form " + hex(form));
    };
  }

  private static long number(Cursor table, int form) {
    return switch (form) {
      case FORM_DATA1 -> table.unsigned(1);
      case FORM_DATA2 -> table.unsigned(2);
      case FORM_DATA4 -> table.unsigned(4);
      case FORM_DATA8 -> table.unsigned(8);
      case FORM_UDATA -> table.uleb();
      default -> throw table.malformed("a file's field has the unknown form " + hex(form));
    };
  }

  private void skip(Cursor table, int form) {
    switch (form) {
      case FORM_DATA16 -> table.skip(16);
      case FORM_BLOCK -> table.skip(table.uleb());
      case FORM_STRP, FORM_LINE_STRP -> table.skip(offsetSize);
      case FORM_STRING -> table.string();
      default -> number(table, form);
    }
  }

  private void add(List<Entry> entries, Entry entry) {
    if (entries.size() == MAX_ENTRIES) {
      throw in.malformed("a unit names more than " + MAX_ENTRIES + " files or folders");
    }
    entries.add(entry);
  }

  private Entry get(List<Entry> entries, long index) {
    if (index < 0 || index >= entries.size()) {
      throw in.malformed("there is no file or folder " + Long.toUnsignedString(index));
    }
    return entries.get((int) index);
  }

  private static String join(String folder, String path) {
    return folder.isEmpty() || path.startsWith("/") ? path : folder + "/" + path;
  }
}
