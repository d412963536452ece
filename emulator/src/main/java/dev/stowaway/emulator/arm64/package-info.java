/** The ARM64 target. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.arm64;

import org.apiguardian.api.API;
