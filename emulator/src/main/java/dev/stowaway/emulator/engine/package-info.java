/** The two bindings to Unicorn. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.engine;

import org.apiguardian.api.API;
