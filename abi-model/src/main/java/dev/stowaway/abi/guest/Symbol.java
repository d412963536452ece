package dev.stowaway.abi.guest;

/** A function or variable by its mangled name, without a version suffix. */
public record Symbol(String name, long address, long size) {}
