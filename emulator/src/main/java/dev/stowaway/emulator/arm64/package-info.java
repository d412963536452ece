/** The ARM64 CPU. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.arm64;

import org.apiguardian.api.API;
