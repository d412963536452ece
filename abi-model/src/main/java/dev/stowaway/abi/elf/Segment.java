package dev.stowaway.abi.elf;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.bytes.Cursor;

/**
 * A program header (System V gABI, chapter 5).
 *
 * @param paddr where firmware stores the bytes, for its start-up code to copy them to {@code vaddr}
 */
public record Segment(
    int type,
    long offset,
    long vaddr,
    long paddr,
    long fileSize,
    long memSize,
    int flags,
    long align) {
  public static final int PT_LOAD = 1;
  public static final int PT_DYNAMIC = 2;
  public static final int PT_INTERP = 3;
  public static final int PT_GNU_EH_FRAME = 0x6474e550;
  public static final int PT_GNU_STACK = 0x6474e551;
  public static final int PT_ARM_EXIDX = 0x70000001;

  public static final int PF_X = 1;
  public static final int PF_W = 2;
  public static final int PF_R = 4;

  static Segment read(Cursor in) {
    // ELF64 moved the flags forward, to align the words.
    boolean flagsFirst = in.wordSize() == Long.BYTES;
    int type = (int) in.u32();
    long flags = flagsFirst ? in.u32() : 0;
    long offset = in.word();
    long vaddr = in.word();
    long paddr = in.word();
    long fileSize = in.word();
    long memSize = in.word();
    flags = flagsFirst ? flags : in.u32();
    return new Segment(type, offset, vaddr, paddr, fileSize, memSize, (int) flags, in.word());
  }

  public boolean loadable() {
    return type == PT_LOAD;
  }

  public boolean readable() {
    return (flags & PF_R) != 0;
  }

  public boolean writable() {
    return (flags & PF_W) != 0;
  }

  public boolean executable() {
    return (flags & PF_X) != 0;
  }

  public AddressRange range() {
    return new AddressRange(vaddr, vaddr + memSize);
  }
}
