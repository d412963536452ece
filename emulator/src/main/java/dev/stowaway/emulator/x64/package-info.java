/** The x86-64 CPU. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.x64;

import org.apiguardian.api.API;
