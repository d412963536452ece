package dev.stowaway.abi.rtti;

import static dev.stowaway.abi.bytes.MalformedException.hex;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.guest.MemoryReader;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.rtti.TypeInfo.Base;
import dev.stowaway.abi.rtti.TypeInfo.ClassType;
import dev.stowaway.abi.rtti.TypeInfo.Header;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads type_info objects from guest memory (Itanium C++ ABI, section 2.9.5). It needs no symbols,
 * and keeps nothing from one call to the next.
 */
public final class TypeInfoReader {
  private static final int MAX_NESTING = 1024;
  private static final int MAX_REFERENCES = 100_000;
  private static final int MAX_NAME_BYTES = 4 << 20;
  private static final int MAX_DERIVATIONS = 8;

  private static final int VIRTUAL_MASK = 0x1;
  private static final int PUBLIC_MASK = 0x2;
  private static final int OFFSET_SHIFT = 8;

  private enum Kind {
    PLAIN,
    FUNCTION,
    NO_BASES,
    SINGLE_BASE,
    MANY_BASES,
    POINTER,
    MEMBER_POINTER
  }

  private static final Map<String, Kind> KINDS =
      Map.of(
          "N10__cxxabiv123__fundamental_type_infoE", Kind.PLAIN,
          "N10__cxxabiv116__enum_type_infoE", Kind.PLAIN,
          "N10__cxxabiv117__array_type_infoE", Kind.PLAIN,
          "N10__cxxabiv120__function_type_infoE", Kind.FUNCTION,
          "N10__cxxabiv117__class_type_infoE", Kind.NO_BASES,
          "N10__cxxabiv120__si_class_type_infoE", Kind.SINGLE_BASE,
          "N10__cxxabiv121__vmi_class_type_infoE", Kind.MANY_BASES,
          "N10__cxxabiv119__pointer_type_infoE", Kind.POINTER,
          "N10__cxxabiv129__pointer_to_member_type_infoE", Kind.MEMBER_POINTER);

  private final MemoryReader memory;
  private final int wordSize;

  public TypeInfoReader(MemoryReader memory, Isa isa) {
    this.memory = memory;
    this.wordSize = isa.wordSize();
  }

  public TypeInfo read(long address) {
    return new Walk().read(address);
  }

  /** Reads only the mangled name, which works even where the C++ library is not loaded. */
  public String name(long address) {
    return header(address).name();
  }

  private Header header(long address) {
    Cursor object = object(address);
    object.skip(wordSize);
    long nameAddress = object.word();
    String name = object.at(nameAddress).string();
    boolean local = name.startsWith("*");
    return new Header(address, local ? name.substring(1) : name, nameAddress, local);
  }

  private Cursor object(long address) {
    return Cursor.of("the type_info at " + hex(address), memory, wordSize, address);
  }

  /** The part of an object that follows the vtable pointer and the name. */
  private Cursor fields(long address) {
    Cursor object = object(address);
    object.skip(2L * wordSize);
    return object;
  }

  /** The type_info of a polymorphic object's class, which is just before its vtable's functions. */
  private long typeOf(long address) {
    Cursor object = object(address);
    return object.at(object.word() - wordSize).word();
  }

  /** One call of {@link #read}, in which each object is read once however many paths reach it. */
  private final class Walk {
    private final Map<Long, TypeInfo> finished = new HashMap<>();
    private final Set<Long> open = new HashSet<>();
    private final Map<Long, String> classNames = new HashMap<>();
    private int references;
    private long nameBytes;

    TypeInfo read(long address) {
      if (++references > MAX_REFERENCES) {
        throw object(address).malformed("it is one of over " + MAX_REFERENCES + " related types");
      }
      TypeInfo type = finished.get(address);
      if (type != null) {
        return type;
      }
      if (!open.add(address)) {
        throw object(address).malformed("it is cyclic, being its own base or pointee");
      }
      if (open.size() > MAX_NESTING) {
        throw object(address).malformed("it is nested more than " + MAX_NESTING + " deep");
      }
      type = decode(countedHeader(address), fields(address));
      open.remove(address);
      finished.put(address, type);
      return type;
    }

    private TypeInfo decode(Header header, Cursor in) {
      return switch (kind(header.address())) {
        case PLAIN -> new TypeInfo.Plain(header);
        case FUNCTION -> new TypeInfo.FunctionType(header);
        case NO_BASES -> new ClassType(header, List.of());
        case SINGLE_BASE -> new ClassType(header, List.of(new Base(readClass(in), 0, false, true)));
        case MANY_BASES -> new ClassType(header, bases(in));
        case POINTER -> new TypeInfo.Pointer(header, (int) in.word(), read(in.word()));
        case MEMBER_POINTER ->
            new TypeInfo.MemberPointer(header, (int) in.word(), read(in.word()), readClass(in));
      };
    }

    private List<Base> bases(Cursor in) {
      in.skip(Integer.BYTES); // __flags only sums up what the bases say.
      List<Base> bases = new ArrayList<>();
      for (long left = in.u32(); left > 0; left--) {
        ClassType type = readClass(in);
        long bits = in.signed(wordSize);
        boolean isVirtual = (bits & VIRTUAL_MASK) != 0;
        bases.add(new Base(type, bits >> OFFSET_SHIFT, isVirtual, (bits & PUBLIC_MASK) != 0));
      }
      return bases;
    }

    private ClassType readClass(Cursor in) {
      if (read(in.word()) instanceof ClassType type) {
        return type;
      }
      throw in.malformed("it uses another kind of type as a class");
    }

    /**
     * A type_info is itself a polymorphic object, so its own class has a name. That class may be
     * derived from one of the ABI's, as libstdc++'s __iosfail_type_info is.
     */
    private Kind kind(long address) {
      long type = typeOf(address);
      for (int i = 0; i < MAX_DERIVATIONS; i++) {
        Kind kind = KINDS.get(className(type));
        if (kind != null) {
          return kind;
        }
        Cursor in = fields(type);
        Kind derivation = KINDS.get(className(typeOf(type)));
        if (derivation == Kind.MANY_BASES) {
          in.skip(2L * Integer.BYTES);
        } else if (derivation != Kind.SINGLE_BASE) {
          break;
        }
        type = in.word();
      }
      throw object(address).malformed("it is of no kind that the C++ ABI defines");
    }

    private String className(long type) {
      return classNames.computeIfAbsent(type, address -> countedHeader(address).name());
    }

    private Header countedHeader(long address) {
      Header header = header(address);
      nameBytes += header.name().length();
      if (nameBytes > MAX_NAME_BYTES) {
        throw object(address)
            .malformed("its types' names take over " + (MAX_NAME_BYTES >> 20) + " MiB");
      }
      return header;
    }
  }
}
