package dev.stowaway.abi.guest;

/**
 * A function or variable by its mangled name, without a version suffix.
 *
 * @param pointer what a call goes through: the address, with the Thumb bit if it is Thumb code
 */
public record Symbol(String name, long address, long size, long pointer) {
  public Symbol(String name, long address, long size) {
    this(name, address, size, address);
  }
}
