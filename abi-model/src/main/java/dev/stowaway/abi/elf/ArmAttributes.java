package dev.stowaway.abi.elf;

import dev.stowaway.abi.bytes.Cursor;

/**
 * The .ARM.attributes section ("Addenda to the ABI for the Arm Architecture", build attributes). It
 * is all that tells a Cortex-M image from a Linux program: their ELF headers are alike.
 */
final class ArmAttributes {
  static final int SHT_ARM_ATTRIBUTES = 0x70000003;

  private static final int FORMAT_VERSION = 'A';
  private static final int TAG_FILE = 1;
  private static final int TAG_CPU_RAW_NAME = 4;
  private static final int TAG_CPU_NAME = 5;
  private static final int TAG_CPU_ARCH_PROFILE = 7;
  private static final int TAG_COMPATIBILITY = 32;

  private ArmAttributes() {}

  static boolean isMicrocontroller(Cursor section) {
    if (!section.hasMore() || section.u8() != FORMAT_VERSION) {
      return false;
    }
    while (section.hasMore()) {
      Cursor vendor = section.take(section.u32() - Integer.BYTES);
      if (vendor.string().equals("aeabi") && vendor.u8() == TAG_FILE) {
        return profile(vendor.take(vendor.u32() - Integer.BYTES - 1)) == 'M';
      }
    }
    return false;
  }

  private static long profile(Cursor attributes) {
    while (attributes.hasMore()) {
      long tag = attributes.uleb();
      if (tag == TAG_CPU_ARCH_PROFILE) {
        return attributes.uleb();
      }
      boolean text =
          tag == TAG_CPU_RAW_NAME
              || tag == TAG_CPU_NAME
              || (tag > TAG_COMPATIBILITY && tag % 2 == 1);
      if (!text) {
        attributes.uleb();
      }
      if (text || tag == TAG_COMPATIBILITY) {
        attributes.string();
      }
    }
    return 0;
  }
}
