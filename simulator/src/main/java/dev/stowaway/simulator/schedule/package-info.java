/** Makes one run follow a thread schedule, with any injected signal or interrupt. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.schedule;

import org.apiguardian.api.API;
