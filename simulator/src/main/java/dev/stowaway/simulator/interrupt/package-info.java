/** What stands behind {@code stowaway.h}. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.interrupt;

import org.apiguardian.api.API;
