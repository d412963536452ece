/** The 32-bit ARM target. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.arm;

import org.apiguardian.api.API;
