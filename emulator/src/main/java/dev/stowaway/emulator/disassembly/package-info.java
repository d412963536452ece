/** Instructions as text. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.disassembly;

import org.apiguardian.api.API;
