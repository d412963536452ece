/** A guest's address space. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.memory;

import org.apiguardian.api.API;
