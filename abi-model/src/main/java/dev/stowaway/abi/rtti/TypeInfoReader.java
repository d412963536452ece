package dev.stowaway.abi.rtti;

import static dev.stowaway.abi.Spelling.hex;

import dev.stowaway.abi.bytes.Cursor;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.abi.memory.MemoryReader;
import dev.stowaway.abi.rtti.TypeInfo.Base;
import dev.stowaway.abi.rtti.TypeInfo.ClassType;
import dev.stowaway.abi.rtti.TypeInfo.Header;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Reads type_info objects from guest memory (Itanium C++ ABI, section 2.9.5). It needs no symbols,
 * and keeps nothing from one call to the next.
 */
public final class TypeInfoReader {
  private static final int MAX_POINTER_LEVELS = 256;
  private static final int MAX_TYPES = 100_000;
  private static final int MAX_NAME_BYTES = 4 << 20;
  private static final int MAX_DERIVATIONS = 8;

  private static final String TYPE_INFO = "St9type_info";

  /** libstdc++'s one class with a rule of its own, which {@link CatchMatcher} knows. */
  private static final String STREAM_FAILURE_TYPE_INFO = "St19__iosfail_type_info";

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

  /**
   * Whether this type_info and all that it refers to are of the C++ library's own classes. Any
   * other class may decide for itself what it matches.
   */
  public boolean isStandard(long address) {
    Walk walk = new Walk();
    walk.read(address);
    return walk.standard;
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

  /** An entry of __vmi_class_type_info, as it is stored. */
  private record BaseEntry(long type, long offsetFlags) {}

  /** An object that can be built once the objects that it refers to are. */
  private record Pending(long address, Iterator<Long> needs, Supplier<TypeInfo> build) {}

  /**
   * One call of {@link #read}. Each object is read once however many paths reach it, and without
   * recursion, as templates can make a hierarchy thousands deep.
   */
  private final class Walk {
    private final Map<Long, TypeInfo> finished = new HashMap<>();
    private final Set<Long> started = new HashSet<>();
    private final Deque<Pending> stack = new ArrayDeque<>();
    private final Map<Long, String> classNames = new HashMap<>();
    private long baseCount;
    private long nameBytes;
    private boolean standard = true;

    TypeInfo read(long root) {
      start(root);
      while (!stack.isEmpty()) {
        Pending top = stack.element();
        if (top.needs().hasNext()) {
          start(top.needs().next());
        } else {
          finished.put(stack.pop().address(), top.build().get());
        }
      }
      return type(root);
    }

    private void start(long address) {
      if (started.add(address)) {
        if (started.size() > MAX_TYPES) {
          throw object(address).malformed("it is one of over " + MAX_TYPES + " related types");
        }
        stack.push(decode(countedHeader(address), fields(address)));
      } else if (!finished.containsKey(address)) {
        throw object(address).malformed("it is cyclic, being its own base or pointee");
      }
    }

    private Pending decode(Header header, Cursor in) {
      return switch (kind(header.address())) {
        case PLAIN -> pending(header, List.of(), () -> new TypeInfo.Plain(header));
        case FUNCTION -> pending(header, List.of(), () -> new TypeInfo.FunctionType(header));
        case NO_BASES -> classWith(header, List.of());
        case SINGLE_BASE -> classWith(header, List.of(new BaseEntry(in.word(), PUBLIC_MASK)));
        case MANY_BASES -> classWith(header, baseEntries(in));
        case POINTER -> pointer(header, (int) in.word(), in.word());
        case MEMBER_POINTER -> memberPointer(header, (int) in.word(), in.word(), in.word());
      };
    }

    private Pending pending(Header header, List<Long> needs, Supplier<TypeInfo> build) {
      return new Pending(header.address(), needs.iterator(), build);
    }

    private List<BaseEntry> baseEntries(Cursor in) {
      in.skip(Integer.BYTES); // __flags only sums up what the bases say.
      long count = in.u32();
      baseCount += count;
      if (baseCount > MAX_TYPES) {
        throw in.malformed("its hierarchy has over " + MAX_TYPES + " bases");
      }
      List<BaseEntry> entries = new ArrayList<>();
      while (entries.size() < count) {
        entries.add(new BaseEntry(in.word(), in.signed(wordSize)));
      }
      return entries;
    }

    private Pending classWith(Header header, List<BaseEntry> entries) {
      return pending(
          header,
          entries.stream().map(BaseEntry::type).toList(),
          () -> new ClassType(header, entries.stream().map(this::base).toList()));
    }

    private Base base(BaseEntry entry) {
      long bits = entry.offsetFlags();
      boolean isVirtual = (bits & VIRTUAL_MASK) != 0;
      boolean isPublic = (bits & PUBLIC_MASK) != 0;
      return new Base(classType(entry.type()), bits >> OFFSET_SHIFT, isVirtual, isPublic);
    }

    private Pending pointer(Header header, int flags, long to) {
      return pending(header, List.of(to), () -> new TypeInfo.Pointer(header, flags, pointee(to)));
    }

    private Pending memberPointer(Header header, int flags, long to, long owner) {
      return pending(
          header,
          List.of(to, owner),
          () -> new TypeInfo.MemberPointer(header, flags, pointee(to), classType(owner)));
    }

    /** Records compare and print a pointee by recursion, so its depth has a limit. */
    private TypeInfo pointee(long address) {
      TypeInfo inner = type(address);
      for (int levels = 2; inner instanceof TypeInfo.AnyPointer pointer; levels++) {
        if (levels > MAX_POINTER_LEVELS) {
          throw object(address).malformed("a pointer has over " + MAX_POINTER_LEVELS + " levels");
        }
        inner = pointer.pointee();
      }
      return type(address);
    }

    private ClassType classType(long address) {
      if (type(address) instanceof ClassType found) {
        return found;
      }
      throw object(address).malformed("it is used as a class, and is none");
    }

    private TypeInfo type(long address) {
      return Objects.requireNonNull(finished.get(address));
    }

    /**
     * A type_info is itself a polymorphic object, so its own class has a name. That class may be
     * derived from one of the ABI's, as libstdc++'s __iosfail_type_info is.
     */
    private Kind kind(long address) {
      long type = typeOf(address);
      for (int i = 0; i < MAX_DERIVATIONS; i++) {
        // A class that was compiled with -fno-rtti has no type_info of its own.
        String name = type == 0 ? TYPE_INFO : className(type);
        Kind kind = KINDS.get(name);
        standard &= kind != null || name.equals(STREAM_FAILURE_TYPE_INFO);
        if (kind != null || name.equals(TYPE_INFO)) {
          return kind == null ? Kind.PLAIN : kind;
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
