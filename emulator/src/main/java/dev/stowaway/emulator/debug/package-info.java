/** What a debugger needs of a machine: exact positions, and all of each thread's state there. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.debug;

import org.apiguardian.api.API;
