/** A function's unwind tables beside its code. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.tables;

import org.apiguardian.api.API;
