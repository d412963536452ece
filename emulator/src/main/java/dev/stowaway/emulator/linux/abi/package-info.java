/** The types that describe the interface between Linux and a program. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.linux.abi;

import org.apiguardian.api.API;
