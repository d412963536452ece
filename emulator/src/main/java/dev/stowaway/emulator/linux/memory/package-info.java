/** The system calls for the heap and mappings. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.linux.memory;

import org.apiguardian.api.API;
