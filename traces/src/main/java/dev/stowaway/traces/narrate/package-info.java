/** Describes the events and the state of a trace in sentences. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.traces.narrate;

import org.apiguardian.api.API;
