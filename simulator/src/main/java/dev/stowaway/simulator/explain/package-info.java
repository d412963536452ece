/** Making the step-through pages and the course. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.explain;

import org.apiguardian.api.API;
