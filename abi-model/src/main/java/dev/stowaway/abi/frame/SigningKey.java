package dev.stowaway.abi.frame;

/** The ARM64 instruction key with which a return address is signed. */
public enum SigningKey {
  NONE,
  A,
  B
}
