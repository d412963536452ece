/** Every call into Unicorn or the host's C library, and every use of Unicorn's internals. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.unicorn;

import org.apiguardian.api.API;
