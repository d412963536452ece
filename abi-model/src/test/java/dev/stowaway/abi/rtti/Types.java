package dev.stowaway.abi.rtti;

import dev.stowaway.abi.Asm;
import dev.stowaway.abi.isa.Isa;
import java.util.HashMap;
import java.util.Map;

/** Lays type_info objects out in an array, as a compiler does. Each method gives an address. */
final class Types {
  static final int VIRTUAL = 1;
  static final int PUBLIC = 2;

  final Asm memory = new Asm(0x1000);
  private final Map<String, Long> vtables = new HashMap<>();

  record Base(long type, long offset, int flags) {}

  TypeInfo read(long address) {
    return new TypeInfoReader(memory, Isa.X86_64).read(address);
  }

  /** The address point of a vtable whose class has a type_info. */
  long vtableOf(long typeInfo) {
    return memory.u64(0).u64(typeInfo).here();
  }

  /** Starts an object, to which the caller adds its fields. */
  long object(long vtable, String name) {
    long nameAddress = memory.here();
    long address = memory.string(name).here();
    memory.u64(vtable).u64(nameAddress);
    return address;
  }

  long abiClass(String kind) {
    String name = "__" + kind + "_type_info";
    return object(0, "N10__cxxabiv1" + name.length() + name + "E");
  }

  long object(String kind, String name) {
    return object(vtables.computeIfAbsent(kind, key -> vtableOf(abiClass(kind))), name);
  }

  long plain(String name) {
    return object("fundamental", name);
  }

  long single(String name, long base) {
    long address = object("si_class", name);
    memory.u64(base);
    return address;
  }

  long type(String name, Base... bases) {
    long address = object(bases.length == 0 ? "class" : "vmi_class", name);
    memory.u32(0).u32(bases.length);
    for (Base base : bases) {
      memory.u64(base.type()).u64(base.offset() << 8 | base.flags());
    }
    return address;
  }

  long pointer(String name, int flags, long pointee) {
    long address = object("pointer", name);
    memory.u32(flags).u32(0).u64(pointee);
    return address;
  }

  long member(String name, int flags, long pointee, long owner) {
    long address = object("pointer_to_member", name);
    memory.u32(flags).u32(0).u64(pointee).u64(owner);
    return address;
  }
}
