/** Counting what a scheme costs. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.cost;

import org.apiguardian.api.API;
