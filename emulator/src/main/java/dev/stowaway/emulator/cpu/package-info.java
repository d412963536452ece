/** What the CPUs of all instruction sets have in common. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.cpu;

import org.apiguardian.api.API;
