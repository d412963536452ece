package dev.stowaway.abi.line;

/**
 * A place in the source.
 *
 * @param file as the compiler recorded it; before DWARF 5 it may be relative to the folder in which
 *     the compiler ran
 */
public record SourceLine(String file, int line) {}
